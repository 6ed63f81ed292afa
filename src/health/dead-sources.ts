import { counted } from "../reports/format.ts";
import { linksIn } from "../skills/markdown.ts";
import { type Evidence, type Finding, lastRun } from "./finding.ts";

/** An address without what its spellings differ in. */
function addressOf(link: string): { page: string; query: string } | undefined {
  const url = URL.parse(link) ?? URL.parse(`https://${link}`);
  return url
    ? { page: url.host.replace(/^www\./, "") + url.pathname.replace(/\/+$/, ""), query: url.search }
    : undefined;
}

/** The skill's links whose latest calls all failed. */
export function deadSources(skillText: string, { all, thresholds }: Evidence): Finding[] {
  const calls = all.flatMap((use) =>
    use.tools.flatMap(({ url, error }) => (url ? { use, error, address: addressOf(url) } : [])),
  );
  // Finding a skill's links takes a Markdown parse, which most skills can be spared.
  const suspects = calls.filter(({ error, address }) => error && address && skillText.includes(address.page));
  if (suspects.length < thresholds.dead_source) return [];

  return linksIn(skillText).flatMap((link) => {
    const own = /^https?:/i.test(link) ? addressOf(link) : undefined;
    if (!own) return [];
    const toIt = calls.filter(
      ({ address }) => address?.page === own.page && (!own.query || address.query === own.query),
    );
    const failed = lastRun(toIt, ({ error }) => error !== undefined);
    if (failed.length < thresholds.dead_source) return [];
    const summary = `${link} failed its last ${counted(failed.length, "call")}; drop it or demote it`;
    return { trigger: "dead_source", summary, link, uses: [...new Set(failed.map(({ use }) => use))] };
  });
}
