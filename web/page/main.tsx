import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Place, PlaceContext } from '../parts/place.tsx';
import { spellOutControls } from '../parts/text.ts';
import { RunPage } from './run.tsx';
import { RunsPage } from './runs.tsx';

spellOutControls();
render(<App />, document.body);

function App() {
  const [place, setPlace] = useState(readPlace);
  useEffect(() => {
    addEventListener('hashchange', () => setPlace(readPlace()));
    setPlace(readPlace());
  }, []);
  return (
    <PlaceContext.Provider value={place}>
      <nav class="masthead" aria-label="Breadcrumb">
        <a href="#runs" class="line">
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <path d="M1 8h4c4 0 4-5 8-5h2M5 8h10M5 8c4 0 4 5 8 5h2" />
          </svg>
          <b>Headwater</b>
          <span class="quiet">Runs</span>
        </a>
        {place.run && <span class="crumb">{place.run}</span>}
      </nav>
      {place.run ? <RunPage key={place.run} run={place.run} place={place} /> : <RunsPage />}
    </PlaceContext.Provider>
  );
}

function readPlace(): Place {
  const given = new URLSearchParams(location.hash.slice(1));
  const names = ['run', 'tab', 'node', 'box', 'status', 'search'];
  return Object.fromEntries(names.map((name) => [name, given.get(name) ?? undefined]));
}
