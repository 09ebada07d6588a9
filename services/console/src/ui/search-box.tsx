import { Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAddress } from '../lib/address.js';

/** Puts what was typed in the address, on Enter. */
export function SearchBox({ param, label }: { param: string; label: string }): ReactNode {
  const { query, change } = useAddress();
  const applied = query[param] ?? '';
  const [draft, setDraft] = useState({ over: applied, text: applied });
  const text = draft.over === applied ? draft.text : applied;
  const apply = (value: string): void => {
    setDraft({ over: value, text: value });
    change({ [param]: value, cursor: null, page: null });
  };
  return (
    <form className="search-box" role="search" aria-label={label} action={() => apply(text.trim())}>
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={({ target }) => (target.value ? setDraft({ over: applied, text: target.value }) : apply(''))}
      />
      <button className="button icon" aria-label="Search">
        <Search />
      </button>
    </form>
  );
}
