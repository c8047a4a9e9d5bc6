package guess

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// How deployed things and their settings are named. Each list is lower-case words between spaces.
const (
	// roleWords say that a name is a deployed thing, but not which.
	roleWords = " service services svc srv api app application server deployment deploy depl container microservice ms prod production staging dev v1 v2 v3 "
	// waitCommands take an address only to wait until it answers.
	waitCommands = " wait waitfor dockerize nc until while sleep isready echo printf ping "
	// uncalledWords mark an address that a program announces or is probed at.
	uncalledWords = " advertise announce listeners health healthcheck hc probe "
	// uncalledParts are in the name of where a program is itself reached.
	uncalledParts = " publicbaseurl serverrooturl serverdomain virtualhost kchostname keycloakfrontendurl "
)

// Stem is what a workload's name is about: orders, for orders-svc-v2 and for
// ordersservice.
func Stem(name string) string {
	words := slices.DeleteFunc(spell.Words(name), func(word string) bool { return spell.Among(roleWords, word) })
	return strings.TrimSuffix(strings.Join(words, ""), "service")
}

// Spellings has the node that each spelling denotes.
type Spellings map[string]string

// Claim gives a spelling to a node, or to none if another has claimed it.
func (s Spellings) Claim(spelling, node string) {
	if owner, taken := s[spelling]; taken && owner != node || spelling == "" {
		node = ""
	}
	s[spelling] = node
}

// NamesWait reports a command such as ./wait-for-it.sh or pg_isready.
func NamesWait(command string) bool {
	return slices.ContainsFunc(spell.Words(command), func(word string) bool { return spell.Among(waitCommands, word) })
}

// NamesUncalledAddress reports a setting whose address is shown, announced,
// probed or waited for, or is that of a forward proxy.
func NamesUncalledAddress(name string) bool {
	return spell.Among(" httpproxy httpsproxy noproxy allproxy ", spell.Fold(name)) || hasPart(name, uncalledParts) || NamesShownAddress(name) || NamesWait(name) ||
		slices.ContainsFunc(spell.Words(name), func(word string) bool { return spell.Among(uncalledWords, word) })
}

// NamesBlank reports a host that only holds the place of a real one, for a person or a tool to fill in.
func NamesBlank(host string) bool {
	const blanks = " changeme changeit replaceme todo tbd fixme placeholder null nil none undefined unset secret password example dummy " +
		"xxx xxxx xxxxx true false string "
	lower := strings.ToLower(host)
	for _, marks := range [...][2]string{{"<", ">"}, {"__", "__"}, {"@", "@"}, {"((", "))"}, {"#{", "}#"}, {"[", "]"}, {"enc(", ")"}} {
		if len(lower) > 2 && strings.HasPrefix(lower, marks[0]) && strings.HasSuffix(lower, marks[1]) {
			return true
		}
	}
	return strings.HasPrefix(lower, "your-") || strings.HasPrefix(lower, "your_") || spell.Among(blanks, spell.Fold(lower))
}

// NamesSecretStore reports a value that says where a secret is kept, such as vault:secret/db#url.
func NamesSecretStore(value string) bool {
	prefixes := []string{"secret://", "secrets://", "vault:secret/", "op://", "sm://", "ssm:/", "ref+", "berglas://", "{cipher}", "@microsoft.keyvault(", "{{resolve:"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(value), prefix) })
}
