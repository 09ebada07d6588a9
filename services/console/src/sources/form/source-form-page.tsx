import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { type Schemas, useApi } from '../../api/client.js';
import { useAddress } from '../../lib/address.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { Page, Section } from '../../ui/page.js';
import { SourceForm } from './source-form.js';

type Connectors = Record<string, Schemas['Connector']>;

const GROUPS: [title: string, modes: Schemas['Connector']['mode'][]][] = [
  ['Sent to Firstlook', ['push']],
  ['Fetched by Firstlook', ['poll', 'stream']],
  ['Documents', ['reference']],
];

export default function SourceFormPage(): ReactNode {
  const { name } = useParams();
  const connectors = useApi('get', '/api/connectors');
  return (
    <Loaded query={connectors}>
      {(all) => (name ? <EditSource name={name} connectors={all} /> : <AddSource connectors={all} />)}
    </Loaded>
  );
}

function EditSource({ name, connectors }: { name: string; connectors: Connectors }): ReactNode {
  const source = useApi('get', '/api/sources/{name}', { params: { path: { name } } });
  return (
    <Page title={`Edit ${name}`} back={[`/sources/${name}`, name]}>
      <Loaded query={source} fresh>
        {(stored) => <SourceForm connector={stored.connector} info={connectors[stored.connector]!} stored={stored} />}
      </Loaded>
    </Page>
  );
}

function AddSource({ connectors }: { connectors: Connectors }): ReactNode {
  const { query, linkTo } = useAddress();
  const { connector } = query;
  if (connector) {
    const info = new Map(Object.entries(connectors)).get(connector);
    return (
      <Page title={`Add a source: ${connector}`} back={['/new/source', 'Connectors']} lead={info?.description}>
        {info ? (
          <SourceForm connector={connector} info={info} />
        ) : (
          <Notice tone="bad">There is no such connector.</Notice>
        )}
      </Page>
    );
  }
  return (
    <Page title="Add a source" back={['/sources', 'Sources']} lead="Choose a connector.">
      {GROUPS.map(([title, modes]) => (
        <Section key={title} title={title}>
          <ul className="tiles">
            {Object.entries(connectors)
              .filter(([, { mode }]) => modes.includes(mode))
              .map(([name, { description }]) => (
                <li key={name} className="card tile">
                  <Link to={linkTo({ connector: name })}>{name}</Link>
                  <p className="muted small">{description}</p>
                </li>
              ))}
          </ul>
        </Section>
      ))}
    </Page>
  );
}
