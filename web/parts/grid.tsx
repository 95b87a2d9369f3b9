import type { Grid, GridCell, GridRow } from '../../shared/views/page/grid.ts';
import { Link } from './place.tsx';
import { Icon, Tally } from './status.tsx';

export function GridHead({ grid: { axis, tasks } }: { grid: Grid }) {
  return (
    <tr>
      <th class="key">{axis}</th>
      {tasks.map((task) => (
        <th key={task} class="step" title={task}>
          {task}
        </th>
      ))}
      <td />
    </tr>
  );
}

export function GridCells({ row: { key, cells } }: { row: GridRow }) {
  return (
    <>
      <th scope="row" class="name" title={key}>
        {key}
      </th>
      {cells.map((cell) => (
        <td key={cell.task}>
          <Cell cell={cell} search={key} />
        </td>
      ))}
      <td />
    </>
  );
}

function Cell({ cell, search }: { cell: GridCell; search: string }) {
  if ('counts' in cell) {
    return (
      <Link to={{ tab: undefined, box: cell.box, search }}>
        <Tally counts={cell.counts} />
      </Link>
    );
  }
  return (
    <span class="marks">
      {cell.nodes.map(({ id, status }) => (
        <Link key={id} to={{ node: id }} class={`mark is-${status}`} title={`${id}: ${status}`}>
          <Icon status={status} label={`${id}: ${status}`} />
        </Link>
      ))}
    </span>
  );
}
