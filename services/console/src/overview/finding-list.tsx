import type { ReactNode } from 'react';
import { useApi } from '../api/client.js';
import { useProject } from '../app/project.js';
import { FindingCard } from '../findings/finding-card.js';
import { useAddress } from '../lib/address.js';
import { Loaded } from '../ui/loaded.js';
import { Empty } from '../ui/notice.js';
import { Section } from '../ui/page.js';
import { Pager } from '../ui/pager.js';
import { Tabs } from '../ui/tabs.js';

const VIEWS = [
  { show: undefined, label: 'Needs a person', state: 'open,acknowledged', empty: 'Nothing needs a person' },
  { show: 'resolved', label: 'Resolved', state: 'resolved', empty: 'No finding has been resolved' },
  { show: 'all', label: 'All', state: undefined, empty: 'No findings yet' },
];

export function FindingList(): ReactNode {
  const { query, linkTo } = useAddress();
  const view = VIEWS.find(({ show }) => show === query.show) ?? VIEWS[0]!;
  const findings = useApi('get', '/api/findings', {
    params: { query: { project: useProject(), state: view.state, cursor: query.cursor, limit: 20 } },
  });
  const tabs = VIEWS.map(({ show, label }) => ({
    label,
    to: linkTo({ show, cursor: null }),
    current: show === view.show,
  }));
  return (
    <Section title="Findings">
      <Tabs label="Which findings" tabs={tabs} />
      <Loaded query={findings}>
        {({ items, next }) => (
          <>
            {items.map((finding) => (
              <FindingCard key={finding.id} finding={finding} />
            ))}
            {items.length === 0 && (
              <Empty title={view.empty}>When a trigger wakes an agent, what it concludes appears here at once.</Empty>
            )}
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
