import * as v from 'valibot';
import type { Json } from '../util/json.ts';
import type { Part } from './parts.ts';
import { isRichEvent, type RecordEvent, type ToolEvent } from './record.ts';

// What `runs export` writes of an event, and `runs import` reads. Any other field is dropped both ways: times, ids and
// sources differ between two runs of the same conversation.

const json = v.custom<Json>((value) => value !== undefined);
const optionalText = v.optional(v.string());
const button = { text: v.string(), value: optionalText, url: optionalText };
const buttons = v.array(v.object(button));

const part = v.variant('type', [
  v.object({ type: v.literal('text'), text: v.string() }),
  v.object({ type: v.literal('buttons'), buttons }),
  v.object({
    type: v.literal('card'),
    title: optionalText,
    text: optionalText,
    url: optionalText,
    image: optionalText,
    buttons: v.optional(buttons),
  }),
  v.object({ type: v.literal('silence') }),
  v.object({ type: v.literal('press'), ...button }),
  v.object({ type: v.literal('data'), data: json, shown: v.optional(v.literal(true)) }),
]);

/** Undefined unless the value is a list of parts. */
export function readParts(value: unknown): Part[] | undefined {
  const parsed = v.safeParse(v.array(part), value);
  return parsed.success && parsed.output.length > 0 ? parsed.output : undefined;
}

const place = {
  turn: v.pipe(v.number(), v.integer(), v.minValue(0)),
  visit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(2))),
};
const message = { ...place, text: v.string(), parts: v.optional(v.array(part)) };

const fault = v.object({
  kind: v.picklist(['error', 'timeout', 'empty', 'wrong_args', 'delay']),
  index: v.number(),
  call: v.number(),
  delay_ms: v.optional(v.number()),
  args: v.optional(v.record(v.string(), json)),
  actual: v.optional(v.object({ result: v.optional(json), error: optionalText })),
});

/** The fields of a call that a chat message holds, and those that are dropped. */
type InMessage = 'type' | 'turn' | 'visit' | 'by' | 'name' | 'args' | 'result';
type Dropped = 'id' | 'source' | 'span_ms' | 'changes' | 'error_fields';

/** Every other field of a call, so a new one does not compile until it is listed. */
const callDetails = {
  error: optionalText,
  no_result: v.optional(v.picklist(['not_run', 'not_finished'])),
  outcome_unknown: v.optional(v.literal(true)),
  as_told: v.optional(v.literal(true)),
  read_only: v.optional(v.literal(true)),
  fault: v.optional(fault),
} satisfies Record<Exclude<keyof ToolEvent, InMessage | Dropped>, unknown>;

const eventsSchema = v.pipe(
  v.array(
    v.variant('type', [
      v.object({ type: v.literal('user'), ...message }),
      v.object({ type: v.literal('agent'), ...message, left_out: v.optional(v.record(v.string(), v.array(json))) }),
      v.object({
        type: v.literal('tool'),
        ...place,
        by: v.picklist(['agent', 'user']),
        name: v.string(),
        args: json,
        result: v.optional(json),
        ...callDetails,
      }),
    ]),
  ),
  // Scoring goes through every turn up to the last, so a turn's number must not run ahead of the events.
  v.check((events) => events.every(({ turn }, at) => [0, 1].includes(turn - (events[at - 1]?.turn ?? 0)))),
);

export type ExportedEvent = v.InferOutput<typeof eventsSchema>[number];

/** Whether chat messages alone would lose some of what is exported of an event. */
export function needsEvents(event: RecordEvent): boolean {
  const hasDetail = (key: string): boolean => Reflect.get(event, key) !== undefined;
  return isRichEvent(event) || (event.type === 'tool' && Object.keys(callDetails).some(hasDetail));
}

export function exportEvents(events: readonly RecordEvent[]): ExportedEvent[] {
  return v.parse(
    v.array(eventsSchema.item),
    events.filter(({ type }) => type === 'user' || type === 'agent' || type === 'tool'),
  );
}

/** Undefined unless the value is such a list. */
export function readExportedEvents(value: unknown): RecordEvent[] | undefined {
  const parsed = v.safeParse(eventsSchema, value);
  if (!parsed.success) return undefined;
  return parsed.output.map((event) => {
    if (event.type === 'agent') return event;
    return event.type === 'user' ? { ...event, source: 'logged' } : { ...event, source: 'reported' };
  });
}
