import { z } from 'zod';

export const presetSchema = z
  .object({
    id: z.string(),
    label: z.string(),
    prompt: z.string(),
    concludes: z.boolean(),
    verdicts: z.array(z.object({ verdict: z.string(), when: z.string() })),
  })
  .meta({ id: 'Preset' });
export type Preset = z.infer<typeof presetSchema>;

const INVESTIGATE = { verdict: 'investigate', when: 'something looks wrong and its cause is still open' };
const RCA = { verdict: 'rca', when: 'you can name what is failing and its cause' };
const RESOLVED = { verdict: 'resolved', when: 'it was a false alarm, or it has already passed' };

const lines = (...sentences: string[]): string => sentences.join('\n');

/** Starting points for the agent form. */
export const PRESETS: Preset[] = [
  {
    id: 'what-changed',
    label: 'What changed?',
    prompt: lines(
      'Find the change behind this signal.',
      'Put the deploys, commits, config edits and flag flips in order against the first sign of trouble.',
      'Name the one that fits best in time and in kind, and say how to undo it. If none fits, say so.',
    ),
    concludes: false,
    verdicts: [],
  },
  {
    id: 'error-investigation',
    label: 'Investigate errors',
    prompt: lines(
      'Errors have gone up on this entity. Work out which error came first, when, and how many there are now.',
      'Decide whether it starts here or in something this entity depends on, and read that too.',
      'Give the likeliest cause with the lines that show it, and one thing for the person on call to do.',
    ),
    concludes: false,
    verdicts: [],
  },
  {
    id: 'summarize',
    label: 'Summarize',
    prompt: lines(
      'Sum up this window for someone who has thirty seconds.',
      'Lead with whatever is out of the ordinary, with times and counts. Keep it to five sentences.',
    ),
    concludes: false,
    verdicts: [],
  },
  {
    id: 'triage',
    label: 'Triage (on a schedule)',
    prompt: lines(
      'You are handed counts for this interval beside those of the one before. Most of the time nothing is wrong.',
      'A value stands out when it has at least tripled and grown by 50 events, or is new and has 50.',
      'If none stands out, end with no_op.',
      'Otherwise pick the single entity that worries you most, give it as the key with its label, and quote the counts.',
      'Leave the search for the cause to the agent after you.',
    ),
    concludes: true,
    verdicts: [INVESTIGATE],
  },
  {
    id: 'rca-from-triage',
    label: 'Root cause after a handoff',
    prompt: lines(
      'Another agent has flagged this entity. Treat its note as a lead, and check it against the evidence.',
      'Establish what fails and since when, then what changed just before, here or in a suspect.',
      'Keep what the evidence shows apart from what you infer.',
    ),
    concludes: true,
    verdicts: [RCA, RESOLVED],
  },
  {
    id: 'disk-filling',
    label: 'A disk filling up',
    prompt: lines(
      'A volume on this entity is running out of space. Say which one, how fast it grows and when it will be full.',
      'Look for what writes to it, and for a clean-up or rotation that used to run and no longer does.',
      'If it has filled before, start from what fixed it then.',
      'Propose the smallest step that frees space. Never remove data that you cannot show to be disposable.',
    ),
    concludes: true,
    verdicts: [INVESTIGATE, RCA, RESOLVED],
  },
  {
    id: 'job-stopped',
    label: 'A job that stopped',
    prompt: lines(
      'A scheduled job has not reported success. Find its last good run, and read back to then with a wider window.',
      'Tell apart a job that never started, one that started and failed, and one that is still running.',
      'Check what changed since, and whether other jobs on the same host went quiet too.',
      'Say what has been left undone, and whether it is safe to run the job now.',
    ),
    concludes: true,
    verdicts: [INVESTIGATE, RCA, RESOLVED],
  },
];
