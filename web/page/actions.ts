import type { ControlOrder } from '../../cli/pages/controls.ts';
import type { NodeDetail } from '../../shared/views/page/node.ts';
import type { Overview } from '../../shared/views/page/overview.ts';

/** An operator's control, as a page offers it. */
export interface Action {
  verb: string;
  effect: string;
  control: ControlOrder['control'];
  /** Fields that fill in more of the control. */
  flag?: { name: string; label: string };
  texts?: { name: string; label: string; required?: true }[];
}

const RESUMES = ' The run has ended, so this starts its next attempt.';

export function runActions({ status, endedUs, isHeld, counts }: Overview): Action[] {
  const isLive = endedUs === undefined && status !== 'stopping';
  return offered([
    status !== 'stopping' &&
      Boolean(counts.failed || counts.stopped) && {
        verb: 'Rerun failed',
        effect: `Failed and stopped nodes run again, and what was skipped for them returns.${isLive ? '' : RESUMES}`,
        control: { kind: 'rerun', nodes: [] },
      },
    isLive && holdAction(isHeld, []),
    isLive && {
      verb: 'Reload',
      effect: "Unstarted and failed nodes get the workflow file's new definitions.",
      control: { kind: 'reload' },
    },
    endedUs === undefined && {
      verb: 'Cancel',
      effect: 'What runs is killed, and nothing more starts.',
      control: { kind: 'cancel' },
      flag: { name: 'drain', label: 'Let what runs end by itself' },
    },
  ]);
}

export function nodeActions({ why: { node, status }, isHeld }: NodeDetail, { endedUs }: Overview): Action[] {
  const nodes = [node];
  const isLive = endedUs === undefined;
  const isLaunched = ['ready', 'submitted', 'running', 'stopping'].includes(status);
  return offered([
    ['done', 'failed', 'stopped'].includes(status) && {
      verb: 'Rerun',
      effect: `It runs again, and what was skipped for it returns.${isLive ? '' : RESUMES}`,
      control: { kind: 'rerun', nodes },
      flag: isLive ? { name: 'downstream', label: 'Also redo the done nodes that depend on it' } : undefined,
    },
    isLaunched && { verb: 'Kill', effect: 'Its try is killed, with no retry.', control: { kind: 'kill', nodes } },
    !isLaunched &&
      status !== 'done' && {
        verb: 'Complete',
        effect: `It counts as done, without running.${isLive ? '' : RESUMES}`,
        control: { kind: 'complete', nodes },
      },
    isLive && (isHeld || status !== 'done') && holdAction(isHeld, nodes),
    isLive && {
      verb: 'Signal',
      effect: 'With no value, "set" or "clear" it is an event; with an integer, a meter; with other text, a label.',
      control: { kind: 'signal', node, name: '' },
      texts: [
        { name: 'name', label: 'Name', required: true },
        { name: 'value', label: 'Value' },
      ],
    },
  ]);
}

function holdAction(isHeld: boolean, nodes: string[]): Action {
  const lifted = nodes.length > 0 ? 'It may start again.' : 'Every hold is lifted, on the run and on its nodes.';
  return isHeld
    ? { verb: 'Release', effect: lifted, control: { kind: 'release', nodes } }
    : {
        verb: 'Hold',
        effect: 'No try starts until it is released. One that runs goes on.',
        control: { kind: 'hold', nodes },
      };
}

function offered(actions: (Action | false)[]): Action[] {
  return actions.filter((action) => action !== false);
}
