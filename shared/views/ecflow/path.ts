/** A node as ecFlow would name it, in `ECF_NAME` and in a log: the workflow is the suite, and groups are families. */
export function ecflowPathOf(workflow: string, node: string): string {
  return `/${workflow}/${node.replace(/^[^[]+/, (task) => task.replaceAll('.', '/'))}`;
}
