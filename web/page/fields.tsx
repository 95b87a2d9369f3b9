import { useContext, useEffect, useState } from 'preact/hooks';
import { hashOf, Link, type Place, PlaceContext } from '../parts/place.tsx';

/** Typing replaces the address, so that Back does not retrace it letter by letter. */
export function Search({ label }: { label: string }) {
  const place = useContext(PlaceContext);
  const [typed, setTyped] = useState(place?.search ?? '');
  useEffect(() => setTyped(new URLSearchParams(location.hash.slice(1)).get('search') ?? ''), [place?.search]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed}
      onInput={({ currentTarget: { value } }) => {
        setTyped(value);
        location.replace(hashOf({ ...place, search: value || undefined }));
      }}
    />
  );
}

/** A filter that is in force, as the link that lifts it. */
export function Chip({ filter }: { filter: keyof Place }) {
  const value = useContext(PlaceContext)?.[filter];
  if (value === undefined) return null;
  return (
    <Link to={{ [filter]: undefined }} class="chip" title="Remove this filter">
      {value} ×
    </Link>
  );
}

interface ChoiceProps<Value> {
  label: string;
  options: [Value, string][];
  value: Value;
  onChange(value: Value): void;
}

const MAX_BUTTONS = 5;

/** Buttons side by side, or a menu once they would be many. */
export function Choice<Value>({ label, options, value, onChange }: ChoiceProps<Value>) {
  if (options.length < 2) return null;
  if (options.length > MAX_BUTTONS) {
    return (
      <select
        aria-label={label}
        onChange={({ currentTarget }) => onChange(options[currentTarget.selectedIndex]?.[0] ?? value)}
      >
        {options.map(([option, text]) => (
          <option key={text} selected={option === value}>
            {text}
          </option>
        ))}
      </select>
    );
  }
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={text} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}
