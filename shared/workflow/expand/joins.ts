import type { Join } from '../graph.ts';
import type { Catalog } from './model.ts';
import { mentionsOf } from './order.ts';
import { sharedColumns } from './select.ts';

export function joinsOf(catalog: Catalog): Join[] {
  const joins = new Map<string, Join>();
  for (const stage of catalog.stages.values()) {
    for (const { name, isDirect, isSingle } of mentionsOf(catalog.plan.workflow, stage.task)) {
      const targets = isDirect ? [] : (catalog.groups.get(name)?.stages ?? [catalog.stages.get(name)]);
      for (const target of targets) {
        if (!target?.task.each || target === stage) continue;
        const isUnknown = stage.task.each && (stage.table.awaits || target.table.awaits);
        const columns = sharedColumns(stage, target, isSingle).map(([our]) => our.name);
        const join = { task: stage.task.name, on: target.task.name, ...(!isUnknown && { columns }) };
        joins.set(JSON.stringify(join), join);
      }
    }
  }
  return [...joins.values()];
}
