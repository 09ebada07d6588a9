import type { FindingView } from '#libs/contracts';
import { Api } from '../client/api.js';
import { show } from '../terminal/output.js';
import { roughly, secondsSince } from '../terminal/table.js';
import { details, type ListOptions, showList } from './list.js';

export async function findings(id: string | undefined, options: ListOptions): Promise<void> {
  const api = await Api.open(options);
  if (id) {
    const finding = await api.get<FindingView>(`/api/findings/${encodeURIComponent(id)}`);
    return show(options, finding, describeFinding(finding));
  }
  await showList<FindingView>(api, 'findings', options, {
    ID: (finding) => finding.id,
    AGE: (finding) => roughly(secondsSince(finding.created_at)),
    STATE: (finding) => finding.state,
    ENTITY: (finding) => finding.key,
    AGENT: (finding) => finding.agent,
    VERDICT: (finding) => finding.verdict,
    HEADLINE: (finding) => finding.headline,
  });
}

function describeFinding(finding: FindingView): string {
  const fields = {
    Headline: finding.headline,
    'Next step': finding.next_step,
    Verdict: finding.verdict,
    Entity: finding.key,
    Affected: finding.affected.join(', '),
    State: finding.state,
    Agent: finding.agent,
    Run: finding.run_id,
    Recorded: String(finding.created_at),
  };
  return details(fields, finding.note);
}
