import { options } from 'preact';
import { safeText } from '../../cli/terminal/safe.ts';

/**
 * Preact already keeps markup from being parsed. This spells out escapes and the marks that reorder text, as the
 * terminal does, in every text of every element, so that no view can forget to.
 */
export function spellOutControls(): void {
  options.vnode = ({ type, props }) => {
    if (typeof type !== 'string') return;
    const spell = (child: unknown): unknown => {
      if (typeof child === 'string') return safeText(child);
      return Array.isArray(child) ? child.map(spell) : child;
    };
    Object.assign(props, { children: spell(props.children) });
  };
}
