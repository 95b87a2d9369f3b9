import { useState } from 'preact/hooks';
import type { RunPulse } from '../../cli/pages/views.ts';
import type { Dag } from '../../shared/views/page/dag.ts';
import type { Grid } from '../../shared/views/page/grid.ts';
import type { NodeRow } from '../../shared/views/page/nodes.ts';
import type { Resources } from '../../shared/views/page/resources.ts';
import type { Timeline } from '../../shared/views/page/timeline.ts';
import type { Window } from '../../shared/views/page/window.ts';
import { plural } from '../../shared/views/words.ts';
import { DagPicture } from '../parts/dag.tsx';
import { GridCells, GridHead } from '../parts/grid.tsx';
import { NodeLink, type Place } from '../parts/place.tsx';
import { describeCoreHours, ResourceTable } from '../parts/resources.tsx';
import { Status } from '../parts/status.tsx';
import { TimelineCells, TimelineHead, TimelineKey } from '../parts/timeline.tsx';
import { type Source, useView } from './api.ts';
import { Chip, Choice, Search } from './fields.tsx';
import { List, Pending, useRange } from './list.tsx';

export interface ViewProps {
  source: Source;
  /** For views that change with the time too. */
  timed: Source;
  place: Place;
  pulse: RunPulse;
}

export const TABS = [
  { tab: undefined, title: 'Tasks', View: TasksView },
  { tab: 'samples', title: 'Samples', View: SamplesView },
  { tab: 'timeline', title: 'Timeline', View: TimelineView },
  { tab: 'resources', title: 'Resources', View: ResourcesView },
] as const;

function TasksView({ source, place: { box, status, search } }: ViewProps) {
  const [range, onScroll] = useRange();
  const dag = useView<Dag>(source, 'dag');
  const fetched = useView<Window<NodeRow>>(source, 'nodes', { ...range, box, status, search });
  return (
    <>
      {dag.data && <DagPicture dag={dag.data} />}
      <div class="toolbar">
        <Search label="Find a node" />
        <Chip filter="box" />
        <Chip filter="status" />
        <span class="quiet">{fetched.data && plural(fetched.data.total, 'node')}</span>
      </div>
      <List
        label="Nodes"
        {...{ fetched, onScroll }}
        filter={[box, status, search]}
        empty="No node matches."
        head={() => (
          <tr>
            <th class="lane">Node</th>
            <th class="state">Status</th>
            <th class="figure count">Try</th>
            <th>Detail</th>
          </tr>
        )}
        cells={(row) => (
          <>
            <th scope="row">
              <NodeLink node={row.id} />
            </th>
            <td>
              <Status status={row.status} />
            </td>
            <td class="figure">{row.try || ''}</td>
            <td class="quiet" title={row.detail}>
              {row.detail}
            </td>
          </>
        )}
      />
    </>
  );
}

function SamplesView({ source, place: { status, search } }: ViewProps) {
  const [range, onScroll] = useRange();
  const [axis, setAxis] = useState<string>();
  const fetched = useView<Grid>(source, 'grid', { ...range, axis, status, search });
  const { axes = [], axis: shown = '', total, tasks = [], taskCount = 0 } = fetched.data ?? {};
  if (fetched.data && axes.length === 0) {
    return (
      <p class="blank">
        This run has no scatter so far. A task with "each" gets a column here, and each of its keys a row.
      </p>
    );
  }
  return (
    <>
      <div class="toolbar">
        <Search label="Find a row" />
        <Choice label="Rows" options={axes.map((name) => [name, `By ${name}`])} value={shown} onChange={setAxis} />
        <Chip filter="status" />
        <span class="quiet">
          {total !== undefined && plural(total, 'row')}
          {taskCount > tasks.length && `, for the first ${tasks.length} of ${plural(taskCount, 'task')}`}
        </span>
      </div>
      <List
        label="Samples"
        {...{ fetched, onScroll }}
        filter={[axis, status, search]}
        empty="No row matches."
        head={(grid) => <GridHead grid={grid} />}
        cells={(row) => <GridCells row={row} />}
      />
    </>
  );
}

const GROUPINGS: [Timeline['by'], string][] = [
  ['nodes', 'Nodes'],
  ['tasks', 'Tasks'],
  ['critical', 'Critical path'],
];

function TimelineView({ timed, pulse, place: { search } }: ViewProps) {
  const [range, onScroll] = useRange();
  const [by, setBy] = useState<Timeline['by']>('nodes');
  const [attempt, setAttempt] = useState<number>();
  const fetched = useView<Timeline>(timed, 'timeline', { ...range, by, attempt, search });
  const { data } = fetched;
  const attempts = Array.from({ length: pulse.attempt }, (_, index): [number, string] => [
    index + 1,
    `Attempt ${index + 1}`,
  ]);
  return (
    <>
      <div class="toolbar">
        <Search label="Find a node" />
        <Choice label="Rows" options={GROUPINGS} value={by} onChange={setBy} />
        <Choice label="Attempt" options={attempts} value={data?.attempt ?? pulse.attempt} onChange={setAttempt} />
        {data && <TimelineKey timeline={data} />}
      </div>
      <List
        label="Timeline"
        {...{ fetched, onScroll }}
        filter={[by, attempt, search]}
        empty={search ? 'No node matches.' : 'Nothing has been launched in this attempt.'}
        head={(timeline) => <TimelineHead timeline={timeline} />}
        cells={(row) => <TimelineCells row={row} />}
      />
    </>
  );
}

function ResourcesView({ timed }: ViewProps) {
  const fetched = useView<Resources>(timed, 'resources');
  const { data } = fetched;
  if (!data) return <Pending fetched={fetched} />;
  return (
    <>
      <p class="toolbar">{describeCoreHours(data)}</p>
      <div class="list">
        <ResourceTable resources={data} />
      </div>
    </>
  );
}
