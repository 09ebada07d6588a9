import { Children, createContext, type ReactNode, use } from 'react';
import { EventLink } from './links.js';

/** The events that a text may cite. Any other `#123` in it could be a pull request, and stays text. */
export const CitedEvents = createContext<number[]>([]);

export function Citations({ children }: { children: ReactNode }): ReactNode {
  const cited = use(CitedEvents);
  return Children.map(children, (child) =>
    typeof child === 'string'
      ? child.split(/(#\d+)/).map((part, index) => {
          const id = Number(part.slice(1));
          return index % 2 === 1 && cited.includes(id) ? <EventLink key={index} id={id} /> : part;
        })
      : child,
  );
}
