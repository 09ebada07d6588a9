import { expect, test } from '@jest/globals';
import { Night } from '#test/night';
import { call, conclude, inTurn } from '#test/scripted-model';
import { startToolServer } from '#test/tool-server';
import { useNights } from '#test/use-nights';
import { until } from '#test/wait';

const { app, model, night } = useNights();
const record = (scene, fields = {}, client = app) =>
  client.post(`/api/projects/${scene.name}/findings`, { entity: scene.key, finding: 'The disk is full.', ...fields });

test.concurrent(
  "a finding's page has its firing, its cited events past retention, its history and its handoffs",
  async () => {
    const cite = ({ first }) => [Number(/#(\d+).*no space left/.exec(first)[1])];
    const second = {
      name: 'closer-look',
      concludes: true,
      prompt: model.script(() => conclude({ headline: 'WAL is not archived' })).prompt,
    };
    const scene = new Night(app, model);
    await scene.stage((request) => conclude({ verdict: 'investigate', evidence: cite(request) }), {
      agent: { handoffs: [{ verdict: 'investigate', agent: second.name }] },
      agents: [{ ...second, project: scene.name }],
    });
    const earlier = await record(scene);
    await scene.log('write failed: no space left on device');
    await scene.alert();
    const [{ id, evidence }] = await scene.found();
    const handed = await until(
      'the second finding',
      async () => (await app.list('findings', { agent: second.name }))[0],
    );
    await app.sql('delete from signals where id = $1', evidence);

    expect(await app.get(`/api/findings/${id}`)).toMatchObject({
      firing: { trigger: scene.name, key: scene.key },
      cited: [{ id: evidence[0], text: 'write failed: no space left on device' }],
      earlier: [{ id: earlier.id }],
      chain: [{ finding_id: id }, { finding_id: handed.id, woken_by: 'handoff' }],
      attached: [],
    });
    await scene.resolve();
    await until('the clearing', async () => (await app.get(`/api/findings/${handed.id}`)).clearing);
    expect((await scene.timeline()).match(/cleared for/g)).toHaveLength(1);
  },
);

test.concurrent('the clearing record says what was done, and the next run starts from it', async () => {
  const tools = await startToolServer({ prune: { run: () => 'pruned' } });
  const scene = await night(inTurn(call('ops__prune', { path: '/var/log/old' }), conclude()), {
    agent: { mcp_servers: ['ops'] },
    mcp_servers: [{ name: 'ops', url: tools.url }],
  });
  await scene.alert();
  await app.post(`/api/approvals/${(await scene.approval()).id}`, { decision: 'approve' });
  const [{ id, external_tools }] = await scene.found();
  expect(external_tools).toEqual(['ops__prune']);
  await scene.log('rolled back to v1.9', { type: 'deploy' });
  await app.call('PATCH', `/api/findings/${id}`, { fixed_by: 'grew the volume' });
  await scene.resolve();
  const clearing = await until('the clearing', async () => (await app.get(`/api/findings/${id}`)).clearing);
  expect(clearing).toMatch(
    /ops__prune \{"path":"\/var\/log\/old"\}, approved by admin\n.*rolled back to v1.9\n.*grew the volume/,
  );

  await scene.alert();
  await scene.asked(3);
  expect(scene.requests[2].first).toMatch(/cleared[^]*ops__prune/);
  await tools.stop();
});

test.concurrent('a condition that clears before the finding is written still gets its record', async () => {
  const cleared = () =>
    until(
      'the recovery',
      async () => (await app.sql('select from wakes where agent = $1 and cleared_at is not null', [scene.name])).length,
    );
  const scene = await night(() =>
    scene
      .resolve()
      .then(cleared)
      .then(() => conclude()),
  );
  await scene.alert();
  const clearing = await until('the clearing', async () => (await scene.findings())[0]?.clearing);
  expect(clearing).toMatch(/before the finding[^]*No action was recorded/);
});

test.concurrent('deleting the trigger is not recorded as a fix', async () => {
  const scene = await night(() => conclude());
  await scene.alert();
  await scene.found();
  await app.call('DELETE', `/api/triggers/${scene.name}`);
  expect(await until('the record', async () => (await scene.findings())[0].clearing)).toMatch(
    /stopped watching.*unknown/,
  );
});

test.concurrent('a responder is named, and what they teach is remembered once', async () => {
  const scene = await night(() => conclude());
  const { id } = await record(scene, { label: 'service' });
  const dana = await scene.projectKey('dana');
  const change = { state: 'resolved', fixed_by: 'cleared /var/log/old', correct: 'It was the WAL, not the logs.' };
  await Promise.all([1, 2].map(() => dana.call('PATCH', `/api/findings/${id}`, change)));
  expect(await dana.get(`/api/findings/${id}`)).toMatchObject({
    state: 'resolved',
    handled_by: 'dana',
    fixed_by: change.fixed_by,
    correction: change.correct,
  });
  const timeline = await scene.timeline();
  expect(timeline.match(/Fixed by: cleared \/var\/log\/old \(dana/g)).toHaveLength(1);
  expect(timeline.match(/wrong\. It was the WAL/g)).toHaveLength(1);
  await scene.run();
  expect(scene.requests[0].first).toMatch(/cleared \/var\/log\/old/);

  expect(await app.call('PATCH', `/api/findings/${id}`, { state: 'open', correct: true })).toMatchObject({
    state: 'open',
    correction: null,
  });
  for (const bad of [{}, { state: 'closed' }, { fixed: 'x' }])
    expect((await app.send('PATCH', `/api/findings/${id}`, bad)).status).toBe(422);
  const reader = app.as((await app.post('/api/keys', { name: 'reader', scopes: ['read'] })).secret);
  expect((await reader.send('PATCH', `/api/findings/${id}`, { state: 'resolved' })).status).toBe(403);
});

test.concurrent('the list filters by state, and pages without gaps', async () => {
  const scene = await night(undefined);
  const ids = [];
  for (const state of ['open', 'resolved', 'acknowledged', 'open']) {
    ids.unshift((await record(scene)).id);
    await app.call('PATCH', `/api/findings/${ids[0]}`, { state });
  }
  const query = `/api/findings?project=${scene.name}&state=open,acknowledged&limit=2`;
  const first = await app.get(query);
  const second = await app.get(`${query}&cursor=${first.next}`);
  expect([[...first.items, ...second.items].map(({ id }) => id), second.next]).toEqual([
    [ids[0], ids[1], ids[3]],
    null,
  ]);
  expect((await app.send('GET', '/api/findings?state=closed')).status).toBe(422);
});

test.concurrent("an outside agent records a finding under its key's name", async () => {
  const scene = await night(() => conclude());
  const outside = await scene.projectKey('my-agent');
  const finding = '## Backups stopped\u0000\n\nNext step: restart the timer.';
  const recorded = await record(
    scene,
    { finding, verdict: 'RCA', label: 'service', headline: '', since: '2026-03-04T10:15:30+02:00' },
    outside,
  );
  expect(recorded).toMatchObject({ ok: true, agent: 'my-agent', entity: scene.key, verdict: 'rca' });
  expect((await outside.get(`/api/projects/${scene.name}/findings?entity=${scene.key}`)).findings).toMatchObject([
    {
      run_id: recorded.run_id,
      external: true,
      trigger: null,
      headline: expect.stringContaining('Backups stopped'),
      next_step: 'restart the timer.',
    },
  ]);
  expect((await outside.get(`/api/findings/${recorded.id}`)).since_at).toBe('2026-03-04T08:15:30.000Z');
  expect(await scene.timeline()).toContain('Backups stopped');
  expect(await app.get(`/api/runs/${recorded.run_id}`)).toMatchObject({
    woken_by: 'external',
    status: 'ok',
    finding_id: recorded.id,
    steps: [],
  });

  for (const bad of [
    { entity: 'x'.repeat(513) },
    { finding: ' ' },
    { headline: 'x'.repeat(101) },
    { verdict: 'two words' },
  ]) {
    await expect(record(scene, bad, outside)).rejects.toThrow(new RegExp(`400 .*${Object.keys(bad)[0]}`));
  }
  await expect(record(scene, {}, await scene.projectKey(scene.name))).rejects.toThrow('409');
});

test.concurrent("a project key reaches no other project's findings", async () => {
  const [ours, theirs] = await Promise.all([night(undefined), night(undefined)]);
  const [key, foreign] = await Promise.all([ours.projectKey(), record(theirs, { entity: 'shared-db' })]);
  const own = await record(ours, { entity: 'shared-db' });
  expect(await key.list('findings')).toMatchObject([{ id: own.id }]);
  expect((await key.get(`/api/findings/${own.id}`)).earlier).toEqual([]);
  const statuses = [
    key.send('GET', `/api/findings/${foreign.id}`),
    key.send('PATCH', `/api/findings/${foreign.id}`, { state: 'resolved' }),
    key.send('GET', `/api/findings?project=${theirs.name}`),
    key.send('GET', `/api/changes?project=${theirs.name}`),
    key.send('GET', `/api/projects/${theirs.name}/findings`),
    key.send('POST', `/api/projects/${theirs.name}/findings`, { entity: 'x', finding: 'x' }),
    key.send('GET', '/api/deliveries'),
  ];
  expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([404, 404, 403, 403, 403, 403, 403]);
});

test.concurrent("the stream of changes tells of one's own project alone, and ends with its key", async () => {
  const [ours, theirs] = await Promise.all([night(() => conclude()), night(() => conclude())]);
  const key = await ours.projectKey();
  const follow = async (token, project) => {
    const stream = { text: '', ended: false };
    const { body } = await fetch(`${app.url}/api/changes?project=${project}`, {
      headers: { authorization: `Bearer ${token}` },
    });
    const sink = new WritableStream({ write: (text) => void (stream.text += text) });
    void body
      .pipeThrough(new TextDecoderStream())
      .pipeTo(sink)
      .catch(() => {})
      .then(() => (stream.ended = true));
    await until('ready', () => stream.text.includes('event: ready'));
    return stream;
  };
  const [own, other] = await Promise.all([follow(key.token, ours.name), follow(app.token, theirs.name)]);
  await theirs.alert();
  await until('their changes', () => /event: findings/.test(other.text) && /event: runs/.test(other.text));
  await record(ours);
  await until('our finding and its run', () => /event: findings/.test(own.text) && /event: runs/.test(own.text));
  expect(own.text.match(/event: \w+/g).sort()).toEqual(['event: findings', 'event: ready', 'event: runs']);
  await app.call('DELETE', `/api/keys/${key.id}`);
  await until('the end of the stream', () => own.ended);
});
