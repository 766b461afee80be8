// Finds secrets in text, by the name before them or by their form.
//
// secretlint is not used: its rules match the token formats of particular vendors, and so miss most of these. A comment
// in the scanned text can also turn them off.
//
// Any user can write to a log or a directive, so every rule must take linear time: a repeat is bounded, or stops where
// the rule's next match could begin, or cannot fail once it has begun.
import { withoutEscapeCodes } from "@/lib/common/escape-codes";

const { raw } = String;
export const REMOVED = "[removed]";

const ANYWHERE_IN_NAME = raw`token|secret|passw|passphrase|credential|(?:api|access|account|private|client)[_-]?key`;
/**
 * Words that mark a secret only at the end of a name. `key` and `pwd` also need a prefix: a bare `key` is a taint's,
 * and a bare `PWD` is a folder.
 */
const AT_END_OF_NAME = raw`authorization|(?<![a-z])(?:auth|creds|psk|sig|signature)|[_-](?:key|pass|pwd)|\bpass(?==)`;
/**
 * Endings of names that describe a secret without holding it, such as `secretName` and `--token-file`. Their values are
 * kept.
 */
const ABOUT_A_SECRET = raw`name|namespace|ref|file|path|dir|stdin|seconds|ttl|expiry`;
const NAME = raw`(?:(?:${ANYWHERE_IN_NAME})[\w.-]{0,40}(?<!${ABOUT_A_SECRET})|${AT_END_OF_NAME})(?![\w.-])`;

/** A quote, with the backslashes that it gains each time its text is quoted again, as in JSON within JSON. */
const QUOTE = raw`\\{0,7}["']`;
/** A secret's value: in escaped double quotes, in double quotes, in single quotes, in brackets, in braces, or bare. */
const VALUE = [
  raw`(?<=\\")(?:(?!\\+")\\*[^\\\n])+`,
  raw`(?<=[^\\]")(?:\\.|[^"\\\n])+`,
  raw`(?<=')[^'\n]+`,
  raw`\[[^\]\n]*\]?`,
  raw`\{[^\s"':{}]{1,200}\}`,
  raw`(?!(?:true|false|null|<nil>)(?![^\s,}])|[{=])(?:[^\s"]|"(?=\w))*[^\s"'\\,}]`,
].join("|");
/**
 * Go joins errors with colons, so what follows "token: " can be the next error and not a value: "failed to fetch token:
 * connection refused", "open /run/token: no such file".
 */
const NEXT_ERROR = raw`(?<=(?:(?:failed|unable|cannot|could not|error)[a-z ]{0,40} (?:token|secret|credential)s?| /[\w./-]{1,200}): )[a-z]{1,20}(?![^\s:,])`;
const SCHEME = raw`(?:Basic|Bearer|Negotiate|Token) `;

const KEY_MARK = raw`[A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----`;
const BASE64 = raw`[A-Za-z\d+/]`;
const TIMESTAMP = raw`\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[+-]\d\d:\d\d)`;
const LINE_BREAK = raw`(?:\s|\\{1,4}[rn]|${TIMESTAMP}){1,40}`;

/** The first group is kept, and the rest of the match is removed if it passes the test. */
type Rule = [RegExp, test?: (found: string) => boolean];
const rule = (kept: string, secret: string, flags = "") => new RegExp(`(${kept})(?:${secret})`, `g${flags}`);

/**
 * Tells a base64 secret from a hex digest, which has letters of one case only, and from a path, which begins with a
 * folder.
 */
const looksRandom = (text: string) => /[a-z]/.test(text) && /[A-Z]/.test(text) && !/^\/[a-z\d]{2,}\//.test(text);

function isUserAndPassword(base64: string): boolean {
  const decoded = Buffer.from(base64, "base64").toString();
  return decoded.includes(":") && !/[\p{Cc}\uFFFD]/u.test(decoded);
}

const RULES: Rule[] = [
  // A private key: whole, without its end, without its start, and by its full lines alone.
  [rule(`-----BEGIN ${KEY_MARK}`, raw`(?:(?!-----)[^]){1,20000}(?=-----END )`)],
  [rule(`-----BEGIN ${KEY_MARK}`, raw`(?:${LINE_BREAK}${BASE64}{16,}=*)+`)],
  [rule(`(?<!${BASE64})`, raw`${BASE64}{1,76}={0,2}(?=(?:\r?\n(?:(?!-----).){0,200}| |\\{1,4}n)-----END ${KEY_MARK})`)],
  [rule(raw`(?<![\w+/.-])`, `${BASE64}{60}${BASE64}*=*`), looksRandom],

  [rule(raw`(?<![\w-])`, raw`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)],
  // The keys of AWS, GitHub, GitLab, Slack, Vault and Google.
  [rule(raw`\b`, raw`A[KS]IA[A-Z\d]{16}\b|(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hv[sb]\.|AIza)[\w-]{20,}`)],
  [rule(raw`\bBearer `, raw`(?!authentication|authorization)[\w.~+/=-]{8,}`, "i")],
  [rule(raw`\bBasic `, `${BASE64}{4,}=*`, "i"), isUserAndPassword],
  [rule(raw`\bCookie: `, raw`[^"\n]+`, "i")],

  // Credentials in a URL. A password can hold a slash, and can end at an ellipsis where a long message was cut before
  // the @. An image's "@sha256:" does not mark credentials.
  [rule("://", raw`(?:[^\s"/]+|[^\s"/:]*:(?!\d+/)[^\s"@]{1,200})(?=@(?!sha256:))|[^\s"/:]*:[^\s"/]+(?=…)`)],
  // curl -u user:password, but not a numeric uid:gid.
  [rule(raw`(?<!\S)(?:-u|--user)[ =]["']?(?!\d+:)[\w.@-]{1,64}:`, raw`[^\s"']+`)],
  // A value after only a space: aws configure set aws_secret_access_key X. It must have a digit or an inner capital, so
  // that the next word of a sentence is not taken for one.
  [rule(raw`_(?:key|token|secret|password) `, raw`(?=[a-zA-Z+/][a-z+/]{0,40}[A-Z\d]|\d)[\w+/=-]{8,}`)],
  [rule(raw`\bsshpass -p ?["']?`, VALUE)],

  [rule(raw`\bhooks\.slack\.com/\w{1,20}/`, raw`[\w/]+`)],
  // <name>X</name>, and the indented lines of YAML after "name: |".
  [rule(raw`<[\w.-]{0,40}?${NAME}>`, "[^<]{1,2000}(?=</)", "i")],
  [rule(raw`${NAME}: `, raw`[|>][+-]?(?:\r?\n[ \t][^\n]*)+`, "i")],

  // name=X, "name": "X", and a variable of a container's: {"name": "API_KEY", "value": "X"}.
  [
    rule(
      raw`${NAME}(?:${QUOTE})?(?:, ?(?:${QUOTE})?value(?:${QUOTE})?)?[ \t]{0,8}(?:=>|[=:])[ \t]{0,40}(?:${QUOTE})?(?:${SCHEME})?`,
      raw`(?!${NEXT_ERROR}|${SCHEME})(?:${VALUE})`,
      "i",
    ),
  ],
  // --name X, and ["--name", "X"].
  [
    rule(
      raw`(?<![\w-])(?=-)[\w-]{1,40}?${NAME}(?:[ \t]{1,8}|${QUOTE},? ?(?=${QUOTE}))(?:${QUOTE})?`,
      raw`(?!--|-[a-z-]{0,40}(?![\w-]))(?:${VALUE})`,
      "i",
    ),
  ],
];

const ENDS_IN_NAME = new RegExp(`(?:${NAME}|cookie)$`, "i");

/** Whether a field or an annotation of this name holds a secret. */
export const namesSecret = (name: string) => ENDS_IN_NAME.test(name);

/**
 * Escape codes are removed first, since a colour code between a name and its value would keep the rules from matching.
 */
export const withoutSecrets = (text: string) =>
  RULES.reduce(
    (rest, [pattern, test]) =>
      rest.replace(pattern, (found, kept: string) =>
        (test?.(found.slice(kept.length)) ?? true) ? kept + REMOVED : found,
      ),
    withoutEscapeCodes(text),
  );
