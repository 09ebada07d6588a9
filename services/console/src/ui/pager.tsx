import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useAddress } from '../lib/address.js';

/** One page is on show at a time, and the address says which. */
export function Pager({ next }: { next: string | null }): ReactNode {
  const { query, linkTo } = useAddress();
  if (!next && !query.cursor) return null;
  return (
    <nav className="row" aria-label="Pages">
      {query.cursor && (
        <Link className="button" to={linkTo({ cursor: null })}>
          Newest
        </Link>
      )}
      {next && (
        <Link className="button" to={linkTo({ cursor: next })}>
          Older
        </Link>
      )}
    </nav>
  );
}

const PAGE_SIZE = 50;

/** A page of a list that the API gives whole. */
export function Paged<Item>({ items, children }: { items: Item[]; children: (page: Item[]) => ReactNode }): ReactNode {
  const { query, linkTo } = useAddress();
  const pages = Math.ceil(items.length / PAGE_SIZE);
  const page = Math.max(1, Math.min(pages, Math.trunc(Number(query.page)) || 1));
  const step = (to: number, label: string): ReactNode =>
    to >= 1 &&
    to <= pages && (
      <Link className="button" to={linkTo({ page: String(to) })}>
        {label}
      </Link>
    );
  return (
    <>
      {children(items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE))}
      {pages > 1 && (
        <nav className="row" aria-label="Pages">
          {step(page - 1, 'Previous')}
          <span className="muted">{`Page ${page} of ${pages}`}</span>
          {step(page + 1, 'Next')}
        </nav>
      )}
    </>
  );
}
