import { wrapperCommand, writeManifest } from '../../spool/manifest.ts';
import type { Ticket } from '../executor.ts';
import type { Cluster } from './context.ts';
import jobScript from './job.sh?raw';
import { jobFileOf, jobsFolderOf, type Submission } from './submission.ts';

/** These describe the agent's own login or job, and would mislead on another host. */
const LOCAL_TO_AGENT = /^(SSH_|XDG_(RUNTIME|SESSION)|DBUS_|DISPLAY$|SLURM_(?!CONF)|JOB_|PE_|PE$)/;

/** Writes all that a submission's job will read, and returns its command. */
export function writeJobFiles(cluster: Cluster, submission: Submission, tickets: Ticket[]): string[] {
  const { files, environment, scheduler } = cluster;
  const { folder, note } = submission;
  const script = `${jobsFolderOf(folder)}/job.sh`;
  const [manifest, variables] = [jobFileOf(submission, '.manifest'), jobFileOf(submission, '.env')];
  const inherited = Object.entries(environment).filter(
    ([name]) => /^[a-z_]\w*$/i.test(name) && !LOCAL_TO_AGENT.test(name),
  );

  if (!files.stat(script)?.size) files.write(script, jobScript);
  files.write(variables, inherited.map(([name, value]) => `${name}=${value}\0`).join(''), 0o600);
  writeManifest(files, manifest, tickets);
  return [script, variables, ...wrapperCommand(folder, scheduler.name, manifest, note.pack)];
}
