const NAMES = 'think|thinking|thought|reasoning|scratchpad|seed:think';
/**
 * The marks that models put around their reasoning, where a server leaves it in the text: those of DeepSeek and Qwen,
 * Magistral, Kimi, OpenThoughts, Cohere and gpt-oss. One right after a backtick is only quoted.
 */
const MARK = new RegExp(
  String.raw`(?<!\x60)(?:(?<open><(?:${NAMES})>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel\|>analysis)` +
    String.raw`|<\/(?:${NAMES})>|\[\/THINK\]|◁\/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<\|channel\|>final<\|message\|>)`,
  'gi',
);

/** gpt-oss's channels, from a server that drops special tokens. */
const FLATTENED = /^\s*analysis.*?assistantfinal/s;

/**
 * The text that is meant for the user. In a model's own reply, the chat template may have opened the reasoning before
 * the reply began. Elsewhere nothing shows that the text before a lone closing mark is reasoning, so it is kept.
 */
export function withoutReasoning(text: string, { isFromModel = true } = {}): string {
  if (text.search(MARK) < 0) return isFromModel ? text.replace(FLATTENED, '') : text;
  let spoken = '';
  let start = 0;
  let depth = 0;
  let hasClosed = false;
  for (const { 0: mark, index, groups } of text.matchAll(MARK)) {
    if (groups?.open) {
      if (depth++ > 0) continue;
      spoken += text.slice(start, index);
      start = index;
    } else if (depth > 0 || (!hasClosed && (isFromModel || text.search(/\S/) === index))) {
      depth = Math.max(0, depth - 1);
      start = index + mark.length;
      hasClosed = true;
    }
  }
  // Reasoning that was cut off has no closing mark. A lone mark within a sentence is only mentioned.
  const isCutOff = depth > 0 && /(?:^|\n)$/.test(spoken.slice(-80).replace(/[ \t]+$/, ''));
  return (isCutOff ? spoken : spoken + text.slice(start)).trim();
}
