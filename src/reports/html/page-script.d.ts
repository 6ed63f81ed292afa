// What "#page-script" (package.json) is to the type checker, so that only browser.ts is checked with the DOM's globals.
export declare const SCRIPT: string;
