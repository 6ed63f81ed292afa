import { estimateTokens } from "../core/tokens.ts";
import type { Skill } from "../skills/skill.ts";

/** Few enough that a small model stays on track and a failed call costs little. */
export const BATCH_SIZE = 3;
/** How much of a skill the design step reads. A skill says what it is for near its top. */
export const DESIGN_EXCERPT_CHARS = 40_000;

const TOOL_FRONTMATTER = /allowed-tools|requires|required_|command-tool/;
const TOOL_SIGNS = [
  /^\s*(?:```|~~~)\s*(?:bash|sh|shell|zsh|console|powershell)\b/im,
  /\b(?:web_?(?:search|fetch|extract)|(?:read|write)_file|mcp__\w+|tool calls?|curl|CLI|MCP|API|scripts\/\w+)\b/i,
  /\b(?:use|call|invoke|with|via|using) (?:the |your |a )?[\w`*-]+ tool\b|^#+ +(?:available )?tools\b/im,
  /\b(?:run|call|execute|invoke)s? `|`\w+\([^`\n]*\)`|`(?:git|gh|npm|npx|python3?|docker|kubectl) /i,
  /\b(?:search|browse) (?:the )?(?:web|internet|online)|\b(?:fetch|download|scrape)(?:es|s)?\b/i,
  /(?:呼叫|調用|调用|使用|用).{0,24}工具|(?:呼叫|調用|调用|執行|执行|運行|运行) ?`|搜尋|搜索|抓取|爬取|[聯联上][網网]/,
];

/** A guess that leans to yes: the design step may still find that the skill needs no tools. */
export function usesTools(skill: Skill): boolean {
  return (
    TOOL_FRONTMATTER.test(skill.text.slice(0, skill.bodyStart)) || TOOL_SIGNS.some((sign) => sign.test(skill.text))
  );
}

/** What writing `count` tasks is likely to take: the design step, the batches, and a tenth more for top-ups. */
export function syntheticWorkload(
  skill: Skill,
  count: number,
): { calls: number; promptTokens: number; completionTokens: number } {
  const batches = Math.ceil((count * 1.1) / BATCH_SIZE);
  const tools = usesTools(skill);
  return {
    calls: 1 + batches,
    promptTokens: estimateTokens(skill.text.slice(0, DESIGN_EXCERPT_CHARS)) + 900 + batches * (tools ? 1100 : 800),
    completionTokens: 900 + batches * BATCH_SIZE * (tools ? 450 : 250),
  };
}
