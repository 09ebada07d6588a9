import type { ReactNode } from 'react';
import { Link, useRouteError } from 'react-router';
import { describeError } from '#libs/contracts';
import { Notice } from '../ui/notice.js';
import { Page } from '../ui/page.js';

export function NotFound(): ReactNode {
  return (
    <Page title="No such page">
      <p>
        Nothing is at this address. Go to the <Link to="/">Overview</Link>.
      </p>
    </Page>
  );
}

/** Most often Firstlook was upgraded under an open tab, and the page's script has a new name. */
export function Crashed(): ReactNode {
  const reload = (
    <button type="button" className="button" onClick={() => location.reload()}>
      Reload
    </button>
  );
  return (
    <Page title="This page failed to load">
      <Notice tone="bad" action={reload}>
        {describeError(useRouteError())}
      </Notice>
    </Page>
  );
}
