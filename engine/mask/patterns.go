package mask

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// secretName matches the names under which credentials are kept.
const secretName = `(?:passw(?:or)?d|passphrase|pwd|secret|token|credentials?|(?:api|access|account|private|secret|signing)[_-]?key)`

// A secret is one form of text to hide.
type secret struct {
	// hints are lower-case. One of them is in every match, so most excerpts
	// need no pattern compiled.
	hints []string
	// pattern's last group that took part is the secret itself.
	pattern func() *regexp.Regexp
}

func hiding(pattern string, hints ...string) secret {
	return secret{hints, lazy(pattern)}
}

var secrets = sync.OnceValue(func() []secret {
	named := []string{"passw", "passphrase", "pwd", "secret", "token", "credential", "_key", "-key", "apikey", "accesskey", "accountkey", "privatekey", "signingkey"}
	return []secret{
		// A password in a URL, or in a MySQL or Oracle address.
		hiding(`://[^\s/:"']*:(\d*[^\d\s/"'][^\s"']*|\d+)@|\w:([^\s"'/:]+)@(?:tcp|unix)\(|oracle:\w+:\w+/([^\s"']+)@`, "@"),
		// A quoted value under a descriptive name.
		hiding(`(?i)`+secretName+`(?:["']\]?)?\s*(?::=|=>|[:=(])\s*(?:"([^"\n]+)"|'([^'\n]+)')`, named...),
		// A pair in a connection string, a query or a command line.
		hiding(`(?i)(?:["';?&-]|=\S+ +)\w*(?:`+secretName+`|\bsig|\bkey)=([^\s;&"'\x60,)]+)(?:[\s;&"'\x60]|$)`, "key=", "sig=", "pwd=", "passwd=", "password=", "passphrase=", "secret=", "token=", "credential=", "credentials="),
		// A line of a settings file.
		hiding(`(?im)^\W*(?:(?:env|arg|export) +)?[\w.-]*`+secretName+`(?:=|: +)([^\s"'(),;]+)\s*$`, named...),
		// The second of a user and a password.
		hiding(`(?i)(?:auth\w*(?: ?[=:] ?)?[(\[]|getConnection\([^,]+,)\s*["'][^"']*["'],\s*["']([^"']+)|(?:\s-u|--user) +["']?[^\s:"']+:([^\s"']+)`, "auth", "getconnection", "-u"),
		hiding(`(?i)\b(?:bearer|basic) +([\w.~+/=-]{12,})`, "bearer ", "basic "),
		// Tokens that announce themselves.
		hiding(`\b(gh[pousr]_[\w.-]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|[sr]k[_-](?:live|test|proj|ant)[\w-]{10,}|xox[a-z]-[\w-]{10,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|hooks\.slack\.com/services/([\w/]+)`,
			"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat", "akia", "asia", "aiza", "sk_", "sk-", "rk_", "xox", "eyj", "slack"),
		hiding(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.+?)(?:-----END|$)`, "-----"),
		// The data of a Kubernetes Secret.
		hiding(`(?m)^\s*[\w.-]+: +["']?([A-Za-z0-9+/]{24,}={0,2})["']?\s*$`, ": "),
	}
})

// Numbers that identify a person or an account have at least this many digits.
const shortestNumber = 9

// identityNumber matches US social security and tax numbers, and IBANs.
var identityNumber = lazy(`\b(\d{3}-\d{2}-\d{4}|\d{2}-\d{7}|[A-Z]{2}\d{2}[A-Z0-9]{4}\d{7}[A-Z0-9]{0,16})\b`)

var longNumber = lazy(`\b\d(?:[ -]?\d){12,18}\b`)

// Patterns hides credentials and card or identity numbers of a known form. It is
// for text with no structure to go by.
func Patterns(text string) string {
	lower := strings.ToLower(text)
	for _, s := range secrets() {
		if slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = maskGroups(s.pattern(), text)
		}
	}
	if countDigits(text) < shortestNumber {
		return text
	}
	text = maskGroups(identityNumber(), text)
	return longNumber().ReplaceAllStringFunc(text, func(number string) string {
		if passesLuhn(number) {
			return masked
		}
		return number
	})
}

func countDigits(text string) (n int) {
	for _, c := range []byte(text) {
		if '0' <= c && c <= '9' {
			n++
		}
	}
	return n
}

func maskGroups(pattern *regexp.Regexp, text string) string {
	var out strings.Builder
	next := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		group := len(match) - 2
		for match[group] < 0 {
			group -= 2
		}
		if start, end := match[group], match[group+1]; !isPlaceholder(text[start:end]) {
			out.WriteString(text[next:start] + masked)
			next = end
		}
	}
	return out.String() + text[next:]
}

// isPlaceholder recognises an interpolation or a format verb. It is the
// evidence, and holds no secret.
func isPlaceholder(value string) bool {
	braced := strings.HasPrefix(strings.TrimLeft(value, "$#"), "{") && strings.HasSuffix(value, "}") && !strings.Contains(value, ":")
	return braced || len(value) == 2 && value[0] == '%'
}

func passesLuhn(number string) bool {
	sum, double := 0, false
	for i := len(number) - 1; i >= 0; i-- {
		if number[i] < '0' || number[i] > '9' {
			continue
		}
		digit := int(number[i] - '0')
		if double {
			digit = digit*2/10 + digit*2%10
		}
		sum, double = sum+digit, !double
	}
	return sum%10 == 0
}
