import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/client.js';
import { COSTLY } from '../api/query-client.js';
import { RunStatus } from '../runs/run-status.js';
import { EntityLink, EventLink, WideLink } from '../ui/links.js';
import { Loaded } from '../ui/loaded.js';
import { Section } from '../ui/page.js';
import { Ago } from '../ui/time.js';
import { Handling, Remark, Verdict } from './finding-card.js';
import type { FindingDetail } from './finding-page.js';

interface Props {
  finding: FindingDetail;
}

export function LastTime({ finding: { key, earlier } }: Props): ReactNode {
  return (
    <Section title="What happened last time">
      <ul className="list">
        {earlier.map((finding) => (
          <li key={finding.id}>
            <div className="meta">
              <Verdict verdict={finding.verdict} />
              <Ago at={finding.created_at} />
            </div>
            <Link to={`/findings/${finding.id}`}>{finding.headline}</Link>
            <Handling finding={finding} />
            <Remark name="Cleared" text={finding.clearing} />
          </li>
        ))}
        {earlier.length === 0 && <li className="muted">{`This is the first finding on ${key}.`}</li>}
      </ul>
    </Section>
  );
}

export function Suspects({ finding: { key, project, firing, created_at } }: Props): ReactNode {
  const until = firing?.fired_at ?? created_at;
  const brief = useApi('post', '/brief', { body: { selector: { key_value: key }, project, until } }, COSTLY);
  return (
    <Section title="Suspects" about="Ranked from the events, with no model.">
      <Loaded query={brief}>
        {({ suspects }) => (
          <ol className="list">
            {suspects.map(({ value, reasons, evidence }) => (
              <li key={value}>
                <EntityLink name={value} at={until} />
                {reasons.slice(0, 3).map((reason) => (
                  <p key={reason} className="small clamp">
                    {reason}
                  </p>
                ))}
                <div className="meta">
                  {[...new Set(evidence)].map((id) => (
                    <EventLink key={id} id={id} />
                  ))}
                </div>
              </li>
            ))}
            {suspects.length === 0 && <li className="muted">No other entity looks like the origin.</li>}
          </ol>
        )}
      </Loaded>
    </Section>
  );
}

export function HandoffChain({ finding: { id, chain } }: Props): ReactNode {
  if (chain.length < 2) return null;
  return (
    <Section title="Handoff chain">
      <ol className="list">
        {chain.map((run) => (
          <li key={run.id}>
            <div className="meta">
              <WideLink to={`/runs/${run.id}`}>{run.agent}</WideLink>
              {run.woken_by === 'rerun' && <span>rerun</span>}
              {run.verdict ? <Verdict verdict={run.verdict} /> : <RunStatus status={run.status} />}
            </div>
            {run.finding_id === id ? (
              <span className="muted">This finding</span>
            ) : (
              run.finding_id && <Link to={`/findings/${run.finding_id}`}>{run.headline}</Link>
            )}
          </li>
        ))}
      </ol>
    </Section>
  );
}
