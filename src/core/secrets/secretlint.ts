import { rules } from "@secretlint/secretlint-rule-preset-recommend";

type Range = [start: number, end: number];
type Report = { message: { messageId: string }; range: Range };
type Scanner = { file(source: { content: string }): void };

/** The rules for vendors' key formats. The others read files, miss cut-off text, or let a comment switch them off. */
const VENDOR_RULE = /-(?:aws|npm|slack|openai|anthropic|linear|sendgrid|shopify|github|1password)$/;
/** These cover a label or the rest of the line too, which would break JSON; labelled values are found elsewhere. */
const WIDE_REPORT = /^AWS(?:AccountID|SecretAccessKey)$|^(?:Npmrc|PackageJSON)/;
/** Every format above begins with one of these. */
const VENDOR_PREFIX =
  /A(?:3T|[KS]IA|[GIN]PA|IDA|ROA|NVA)|npm_|xox[a-z]-|xapp-|hooks\.slack|sk-|lin_api_|SG\.|shp[a-z]{2}_|gh[pousr]_|github_pat_|ops_ey/;

let found: Range[] = [];

// secretlint's engine is asynchronous, but these rules are not, and they need only this much of its context.
const context = {
  sharedOptions: {},
  createTranslator: () => (messageId: string) => ({ messageId }),
  report: ({ message, range }: Report): void => {
    if (!WIDE_REPORT.test(message.messageId)) found.push(range);
  },
};

const scanners = rules
  .filter((rule) => VENDOR_RULE.test(rule.meta.id))
  .map((rule) => rule.create(context as never, { enableIDScanRule: true }) as unknown as Scanner);

/** Where secretlint's rules find a vendor's key. */
export function vendorKeyRanges(text: string): Range[] {
  if (!VENDOR_PREFIX.test(text)) return [];
  found = [];
  // The rules want no letter before a key, and Chinese puts no space there.
  const content = text.replace(/[\u0080-\uffff]/g, " ");
  for (const scanner of scanners) scanner.file({ content });
  return found;
}
