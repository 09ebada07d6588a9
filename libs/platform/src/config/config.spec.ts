import { expect, test } from '@jest/globals';
import { loadConfig } from './config.js';

test('TARES_X is read where FIRSTLOOK_X is unset or empty', () => {
  const env = {
    TARES_AUTH_TOKEN: 'old',
    FIRSTLOOK_AUTH_TOKEN: '',
    TARES_AGENT_DAILY_CAP: '5',
    FIRSTLOOK_AGENT_DAILY_CAP: '7',
  };
  expect(loadConfig(env)).toMatchObject({ auth_token: 'old', agent_daily_cap: 7 });
});

test('the defaults are closed', () => {
  expect(loadConfig({})).toMatchObject({
    host: '127.0.0.1',
    otlp_grpc_port: 0,
    webhook_allow_private: false,
    retention: '14d',
  });
});

test('a bad value is named by its setting, and not repeated', () => {
  expect(() => loadConfig({ FIRSTLOOK_SECRET_KEY: 'hunter2', FIRSTLOOK_RETENTION: 'soon' })).toThrow(
    /^FIRSTLOOK_SECRET_KEY: must be at least 16 characters\nFIRSTLOOK_RETENTION: must be a number and a unit/,
  );
});
