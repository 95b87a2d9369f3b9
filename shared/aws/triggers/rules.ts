import {
  DeleteRuleCommand,
  type EventBridgeClient,
  ListRulesCommand,
  PutRuleCommand,
  PutTargetsCommand,
  RemoveTargetsCommand,
} from '@aws-sdk/client-eventbridge';
import { refuse } from '../../workflow/refuse.ts';
import type { Trigger } from '../../workflow/workflow.ts';
import { rulesOf, workflowPrefix } from './rule-plan.ts';

export interface RulePorts {
  bus: EventBridgeClient;
  stack: string;
  triggerFunction: string;
}

const EventBusName = 'default';
const TARGET = 'headwater';

/** EventBridge judges each rule here. A new one does nothing until `connectRules`. */
export async function putRules({ bus, stack }: RulePorts, workflow: string, triggers: Trigger[]): Promise<void> {
  const Description = `Headwater: starts ${workflow} in the stack ${stack}`;
  for (const [index, { source }] of triggers.entries()) {
    for (const rule of rulesOf(stack, workflow, source)) {
      await bus.send(new PutRuleCommand({ ...rule, Description, State: 'ENABLED' })).catch((error: Error) => {
        const remedy = REMEDIES.get(error.name);
        if (!remedy) throw error;
        refuse(['on', index, source.kind], `EventBridge refused this: ${error.message.split('\n', 1)}`, remedy);
      });
    }
  }
}

const REMEDIES = new Map([
  ['InvalidEventPatternException', 'In a pattern, each value is a list, as in { source: [lims] }.'],
  ['ValidationException', 'Correct it, and push again.'],
  ['LimitExceededException', "Remove workflows that are not needed, or have the account's quota of rules raised."],
]);

/** Points those triggers' rules at the function, and deletes the workflow's other rules. */
export async function connectRules(ports: RulePorts, workflow: string, triggers: Trigger[]): Promise<void> {
  const { bus, stack, triggerFunction } = ports;
  const wanted = new Set(triggers.flatMap(({ source }) => rulesOf(stack, workflow, source)).map(({ Name }) => Name));
  for (const Rule of wanted) {
    const InputTemplate = `{"workflow":${JSON.stringify(workflow)},"rule":"${Rule}","event":<aws.events.event.json>}`;
    const Targets = [{ Id: TARGET, Arn: triggerFunction, InputTransformer: { InputTemplate } }];
    checkEntries(Rule, await bus.send(new PutTargetsCommand({ EventBusName, Rule, Targets })));
  }
  for (const Rule of await listRules(bus, workflowPrefix(stack, workflow))) {
    if (wanted.has(Rule)) continue;
    checkEntries(Rule, await bus.send(new RemoveTargetsCommand({ EventBusName, Rule, Ids: [TARGET] })));
    await bus.send(new DeleteRuleCommand({ Name: Rule }));
  }
}

async function listRules(bus: EventBridgeClient, NamePrefix: string): Promise<string[]> {
  const names: string[] = [];
  let NextToken: string | undefined;
  do {
    const page = await bus.send(new ListRulesCommand({ NamePrefix, NextToken }));
    names.push(...(page.Rules ?? []).flatMap(({ Name }) => Name ?? []));
    NextToken = page.NextToken;
  } while (NextToken);
  return names;
}

/** These calls report a failure inside a success. */
function checkEntries(rule: string, { FailedEntries }: { FailedEntries?: { ErrorMessage?: string }[] }): void {
  const [failed] = FailedEntries ?? [];
  if (failed) throw new Error(`EventBridge could not change the target of ${rule}: ${failed.ErrorMessage}`);
}
