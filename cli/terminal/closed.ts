/** A closed pipe or a hung-up terminal must not end a run or an agent. `print` still reports a result that it cannot write. */
export function outliveClosedOutput(): void {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
}
