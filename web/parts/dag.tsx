import { useContext } from 'preact/hooks';
import type { Dag } from '../../shared/views/page/dag.ts';
import { describeCounts } from '../../shared/views/tally.ts';
import { formatCount } from '../../shared/views/words.ts';
import { Link, PlaceContext } from './place.tsx';
import { Bar, statusesIn, Tally } from './status.tsx';
import { percent } from './words.ts';

/** It shrinks to fit, down to where it could not be read, and then scrolls. The style sheet does that, with no script. */
export function DagPicture({ dag }: { dag: Dag }) {
  const { width, height, edges, boxes } = dag;
  return (
    <div class="dag-frame">
      <div class="dag" style={{ '--width': String(width), '--height': String(height) }}>
        <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0,0L8,4L0,8z" />
          </marker>
          {edges.map(({ path, label }) => (
            <path key={path} d={path} class={label ? 'edge labelled' : 'edge'} marker-end="url(#arrow)" />
          ))}
          {edges.map(
            ({ path, label, labelAt }) =>
              labelAt && (
                <text key={path} x={labelAt.x} y={labelAt.y + 4}>
                  {label}
                </text>
              ),
          )}
        </svg>
        {boxes.map((box) => (
          <Box key={box.task} box={box} dag={dag} />
        ))}
      </div>
    </div>
  );
}

function Box({ box, dag }: { box: Dag['boxes'][number]; dag: Dag }) {
  const place = useContext(PlaceContext);
  const { task, total, counts, awaitsTable } = box;
  const node = total === 1 ? box.node : undefined;
  const isChosen = place?.box === task;
  const [[gravest] = []] = statusesIn(counts);
  const needs = dag.edges.filter(({ to }) => to === task).map(({ from }) => from);
  return (
    <Link
      to={node === undefined ? { box: isChosen ? undefined : task } : { node }}
      isCurrent={node === undefined ? isChosen : undefined}
      class={`box is-${gravest}${total > 1 || awaitsTable ? ' many' : ''}`}
      title={`${task}${needs.length > 0 ? `, after ${needs.join(', ')}` : ''}: ${describeCounts(counts)}`}
      style={{
        left: percent(box.x / dag.width),
        top: percent(box.y / dag.height),
        width: percent(box.width / dag.width),
        height: percent(box.height / dag.height),
      }}
    >
      <span class="line">
        <b>{task}</b>
        {total > 1 && (
          <span class="quiet">
            {formatCount(counts.done ?? 0)}/{formatCount(total)}
          </span>
        )}
      </span>
      <Bar counts={counts} />
      {awaitsTable ? <span class="tally">each of {awaitsTable}</span> : <Tally counts={counts} />}
    </Link>
  );
}
