import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { KubeApi } from '#test/kube-api';
import { Polled } from '#test/polled';
import { describeWith } from '#test/programs';
import { useFolder, useStub } from '#test/use-stub';
import { kubernetes } from './kubernetes.js';

const DEPLOYMENTS = '/apis/apps/v1/namespaces/default/deployments';
const EVENTS = '/api/v1/namespaces/default/events';

const template = (image) => ({
  metadata: { labels: { app: 'cart' } },
  spec: { containers: [{ name: 'app', image, env: [{ name: 'PASSWORD', value: 'hush' }] }] },
});
const crash = (name) => ({
  metadata: { name },
  involvedObject: { kind: 'Pod', name: 'cart-7d9f8b6c5d-x2x9k', namespace: 'default' },
  ...{ type: 'Warning', reason: 'BackOff', message: 'Back-off restarting failed container', count: 1 },
});

describeWith(['kube-apiserver', 'etcd'], 'against a Kubernetes API server', () => {
  const folder = useFolder();
  const cluster = new KubeApi();
  const follow = (config = {}) =>
    new Polled(kubernetes, { url: cluster.url, token: cluster.token, ca: btoa(cluster.ca), ...config });
  const patch = (path, body) => cluster.send('PATCH', path, body);
  const report = (status) => patch(`${DEPLOYMENTS}/cart/status`, { status });
  const available = (observedGeneration) =>
    report({
      observedGeneration,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
      conditions: [],
    });

  beforeAll(async () => {
    await cluster.start(folder);
    const spec = { selector: { matchLabels: { app: 'cart' } }, template: template('cart:1') };
    await cluster.send('POST', DEPLOYMENTS, { metadata: { name: 'cart' }, spec });
    await available(1);
  });
  afterAll(() => cluster.stop());

  test('a rollout is recorded as it starts, stalls and completes, and scaling is not one', async () => {
    const source = follow({ namespaces: ['default'] });
    expect(await source.poll()).toEqual([]);
    await patch(`${DEPLOYMENTS}/cart`, { spec: { template: template('cart:2') } });
    const stalled = { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded', message: 'timed out' };
    await report({ observedGeneration: 2, replicas: 2, conditions: [stalled] });
    await available(2);
    await patch(`${DEPLOYMENTS}/cart`, { spec: { replicas: 5 } });
    const events = await source.poll();
    expect(events).toMatchObject([
      { key: 'cart', type: 'rollout', text: 'Deployment default/cart rollout started: cart:1 -> cart:2' },
      { text: 'Deployment default/cart rollout stalled: timed out', labels: { level: 'error' } },
      { text: 'Deployment default/cart rollout completed: cart:2' },
    ]);
    expect(JSON.stringify(events)).not.toContain('hush');
  });

  test("events are listed to the end, go under their pod's workload, and count again when they repeat", async () => {
    for (let n = 0; n < 260; n += 20)
      await Promise.all(Array.from({ length: 20 }, (_, m) => cluster.send('POST', EVENTS, crash(`e${n + m}`))));
    const source = follow();
    const listed = (await source.poll()).filter(({ type }) => type === 'BackOff');
    expect(listed).toHaveLength(260);
    expect(listed[0]).toMatchObject({ key: 'cart', labels: { namespace: 'default', service: 'cart', level: 'warn' } });
    await patch(`${EVENTS}/e0`, { count: 2 });
    expect(await source.texts()).toEqual([
      'Pod cart-7d9f8b6c5d-x2x9k BackOff: Back-off restarting failed container (x2)',
    ]);
  });

  test('a missing permission or certificate is named, and discovery lists namespaces', async () => {
    const [forbidden, untrusted] = [follow({ token: 'nobody' }), follow({ ca: undefined })];
    await Promise.all([forbidden.poll(), untrusted.poll()]);
    expect(forbidden.failure.message).toMatch(/403 Forbidden.*cannot list resource/);
    expect(untrusted.failure.message).toMatch(/certificate/);
    expect((await follow().discover()).namespaces).toEqual(['default']);
  });
});

const stub = useStub();

test('when the history has expired, everything is listed again and only the changes are stored', async () => {
  let image = 'cart:1';
  const metadata = { uid: 'u1', name: 'cart', namespace: 'default' };
  stub.answer = ({ path, query }) => {
    if (query.has('watch'))
      return { body: `${JSON.stringify({ type: 'ERROR', object: { code: 410, message: 'too old' } })}\n` };
    const lists = {
      deployments: [{ metadata, spec: { template: template(image) } }],
      events: [{ ...crash('e'), metadata }],
    };
    return { body: { metadata: { resourceVersion: '7' }, items: lists[path.split('/').at(-1)] ?? [] } };
  };
  const source = new Polled(kubernetes, { url: stub.url });
  expect(await source.poll()).toHaveLength(1);
  image = 'cart:2';
  expect(await source.texts()).toEqual(['Deployment default/cart rollout started: cart:1 -> cart:2']);
  expect(stub.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});
