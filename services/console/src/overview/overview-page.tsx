import type { ReactNode } from 'react';
import { useSeesAll } from '../app/caller.js';
import { useProject } from '../app/project.js';
import { PendingApprovals } from '../runs/approvals.js';
import { Page } from '../ui/page.js';
import { ActiveRuns, BrokenSetup, TroubledRuns } from './attention.js';
import { FindingList } from './finding-list.js';
import { FirstSteps } from './first-steps.js';

export default function OverviewPage(): ReactNode {
  const project = useProject();
  if (!useSeesAll()) {
    return (
      <Page title="Overview">
        <FindingList />
      </Page>
    );
  }
  return (
    <Page title="Overview">
      <BrokenSetup />
      <div className="columns">
        <div className="stack">
          <PendingApprovals project={project} />
          <FirstSteps />
          <FindingList />
        </div>
        <div className="stack">
          <ActiveRuns />
          <TroubledRuns />
        </div>
      </div>
    </Page>
  );
}
