import type { ReactNode } from 'react';
import { Page } from '../ui/page.js';
import { RunTable } from './run-table.js';

export default function RunsPage(): ReactNode {
  return (
    <Page title="Runs" lead="Every time an agent woke, and how it ended.">
      <RunTable />
    </Page>
  );
}
