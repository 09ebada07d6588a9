/** The differences that are meant, each as a pattern of `<step> <path>` and its reason. docs/from-tares.md tells users. */
export const KNOWN: [RegExp, string][] = [
  // Left out, with the templates, editions and connectors that they serve.
  [/\.(owned_by|customized|relabeled|github)$/, 'Bookkeeping for project templates, and GitHub check runs.'],
  [/projects\[\w[\w ]*\]\.(params|last_error|kind|template_title|setup|recipe\w*|objects.*)$/, 'Project templates.'],
  [/connectors.* \.(claude_code|linear|github_issues)$/, 'Connectors outside the SRE job.'],
  [/\.(account|credentials\[\w+(:\w+)?\]\.created_at)$/, 'Storing a GitHub token does not call GitHub.'],

  // Only Tares's own console reads these.
  [/\.health\.(consecutive_errors|polls|events_since_start|events_total)$/, 'Counters are in /metrics.'],
  [/agents\/builtin \.(key_source|models|default_models|providers|presets)/, 'The agent form is our own.'],
  [
    /connectors.* \.\w+\.(label|description|poll|mode|provides|internal|credential_managed|fields)/,
    'The source form is our own.',
  ],
  [/^runs \[0\]\.results\[0\]$/, 'A write-back is in `delivery` and in the delivery log.'],
  [/\.loaded_by$/, 'Each run lists the skills that it opened.'],
  [/fields.* \.fields(\.length|\[.*\]\.(help|primary_default))$/, 'More fields are found, and none has a help text.'],
  [/^(\/api\/(entities|agents|usage(\/model)?)|MCP project_timeline #\d+) /, 'Activity routes are our own.'],
  [/^(whoami \.name|revoke \.note|MCP \w+_findings? #\d+ .*\.agent)$/, 'Wording: the admin token is called "admin".'],

  // Firstlook does more, or says it more exactly.
  [/\.(group_by|auth_header)$/, 'A default or a single label is shown in full.'],
  [/^read cart \.payload$/, 'An OTLP log gets a `level` label.'],
  [/^read db-1 \.(payload|rows\[0\]\.text)$/, 'A runbook is shown whole, and not one row a line.'],
  [/^read a bad window status$/, 'A 422, where Tares fails with a 500.'],
  [/^(test a source that is down|MCP test_source #\d+) \.ok$/, 'A source that cannot be reached fails its test.'],
  [/\.agents\[[\w-]+\]\.projects/, "An agent's projects are its own and those that wake it."],
  [/^MCP \w+_source arguments \.config$/, '`config` may be left out.'],
  [
    /^project key: \/api\/projects .*\.sources|\[findings\]\.projects/,
    "Shared findings and memories are read through a project's entities.",
  ],
];
