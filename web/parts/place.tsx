import { type ComponentChildren, createContext } from 'preact';
import { useContext } from 'preact/hooks';

/** What the page shows. It is kept in the address, so that Back and bookmarks work. */
export interface Place {
  run?: string;
  tab?: string;
  node?: string;
  box?: string;
  status?: string;
  search?: string;
}

/** A report has no place, so its links are plain text. */
export const PlaceContext = createContext<Place | undefined>(undefined);

/** In a long list the arrow keys move between links, so that Tab can get past it. */
export const InListContext = createContext(false);

export function hashOf(place: Place): string {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== undefined))}`;
}

interface LinkProps {
  /** What changes. The rest of the place stays. */
  to: Place;
  isCurrent?: boolean;
  class?: string;
  title?: string;
  style?: Record<string, string>;
  children: ComponentChildren;
}

export function Link({ to, isCurrent, ...rest }: LinkProps) {
  const place = useContext(PlaceContext);
  const isInList = useContext(InListContext);
  if (!place) return <span {...rest} />;
  const current = isCurrent ?? (to.node !== undefined && to.node === place.node);
  return (
    <a href={hashOf({ ...place, ...to })} tabIndex={isInList ? -1 : 0} aria-current={current || undefined} {...rest} />
  );
}

export function NodeLink({ node }: { node: string }) {
  return (
    <Link to={{ node }} class="name" title={node}>
      {node}
    </Link>
  );
}
