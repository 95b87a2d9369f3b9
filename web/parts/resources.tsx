import type { Resources, Use } from '../../shared/views/page/resources.ts';
import { formatCount, formatDuration, plural } from '../../shared/views/words.ts';
import { Gauge } from './signals.tsx';
import { formatCores, formatFigure, formatMemory, formatSpan, NONE } from './words.ts';

export function describeCoreHours({ coreHours, lostCoreHours, tries }: Resources): string {
  const lost = lostCoreHours > 0 ? `, of which ${formatFigure(lostCoreHours)} went to tries that did not succeed` : '';
  return `${formatFigure(coreHours)} core-hours in ${plural(tries, 'try', 'tries')}${lost}.`;
}

export function ResourceTable({ resources: { tasks } }: { resources: Resources }) {
  return (
    <table class="resources">
      <thead>
        <tr>
          <th class="key">Task</th>
          <th class="figure count">Tries</th>
          <th class="figure time">Core-hours</th>
          <th class="figure time">Median wait</th>
          <th class="use">Cores used, mean</th>
          <th class="use">Memory used, peak</th>
          <th class="use">Time used, longest</th>
        </tr>
      </thead>
      <tbody>
        {tasks.map(({ task, tries, coreHours, medianQueueMs, cores, memoryMb, timeMs }) => (
          <tr key={task}>
            <th scope="row" class="name" title={task}>
              {task}
            </th>
            <td class="figure">{formatCount(tries)}</td>
            <td class="figure">{formatFigure(coreHours)}</td>
            <td class="figure">{formatSpan(medianQueueMs)}</td>
            <td class="use">
              <Usage use={cores} format={formatCores} />
            </td>
            <td class="use">
              <Usage use={memoryMb} format={formatMemory} />
            </td>
            <td class="use">
              <Usage use={timeMs} format={formatDuration} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Usage({ use: { used, asked }, format }: { use: Use; format: (figure: number) => string }) {
  return (
    <span class="meter">
      <span class="used">
        {used === undefined ? NONE : format(used)}
        {asked !== undefined && <span class="quiet"> of {format(asked)}</span>}
      </span>
      {used !== undefined && asked !== undefined && <Gauge share={used / asked} />}
    </span>
  );
}
