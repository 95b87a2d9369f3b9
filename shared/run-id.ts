import { Refusal } from './refusal.ts';

/** A run id is a folder's name and part of an object's key, so it is kept to what is safe in both. */
export function checkRunId(id: string): string {
  if (/^[A-Za-z0-9][\w.:+=@-]{0,127}$/.test(id)) return id;
  throw new Refusal({
    cause: `${JSON.stringify(id.slice(0, 200))} cannot be a run's id`,
    remedy: 'Use up to 128 letters, digits and the marks _ . : + = @ -, starting with a letter or a digit.',
  });
}

/** `germline-20270102-030405-1a2b`: ids sort by time, and two in one second still differ. */
export function defaultRunId(workflow: string, nowUs: number, uid: string): string {
  const time = new Date(nowUs / 1000).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  const name = workflow.replace(/[^\w.-]+/g, '-').replace(/^[^A-Za-z0-9]+/, '');
  return `${name.slice(0, 100) || 'run'}-${time}-${uid.slice(0, 4)}`;
}

export function newUid(): string {
  return crypto.randomUUID().replaceAll('-', '').slice(0, 12);
}
