package catalog

import (
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// This file has the names that standard libraries share across languages.

// IsPlainType reports a type whose values are texts or numbers, or that says nothing.
func IsPlainType(name string) bool {
	return spell.Among(" string str int integer any object url uri dsn list array optional option char auto var ", spell.LastWord(name))
}

// IsMap reports a type whose values are looked up by key.
func IsMap(name string) bool { return spell.Among(" map dictionary dict ", spell.LastWord(name)) }

// IsCopy reports a method, called without brackets, that gives back its map.
func IsCopy(name string) bool {
	return spell.Among(" freeze dup withindifferentaccess symbolizekeys deepsymbolizekeys compact ", spell.Fold(name))
}

// IsContent reports the member by which a holder gives what it holds.
func IsContent(name string) bool { return name == "Value" || name == "CurrentValue" }

// IsOwnType reports the member by which an object gives its type.
func IsOwnType(name string) bool { return spell.Among(" class __class__ constructor Companion ", name) }

// Spellings are the folded names of the methods that turn their object into a URL or text.
const Spellings = " touri tourl connectionstring tostring tos str string "

// IsSpelling reports one of the [Spellings].
func IsSpelling(name string) bool { return spell.Among(Spellings, spell.Fold(name)) }

// IsURLDetail reports a part of a URL that is not its host.
func IsURLDetail(name string) bool {
	return spell.Among(" path pathname query search fragment user username password ", spell.LastWord(name))
}

// IsFiller reports a derived function that makes its type from flags or variables.
func IsFiller(name string) bool {
	return spell.Among(" parse tryparse fromargs initfromenv ", spell.Fold(name))
}

// spawnedClients are the programs that count when code starts them.
const spawnedClients = " curl wget grpcurl psql pg_dump pg_restore mysql mysqldump mongosh mongodump sqlcmd redis-cli "

// IsSpawnedClient reports a program such as psql.
func IsSpawnedClient(program string) bool { return spell.Among(spawnedClients, program) }

// IsShell reports a word that may stand before a program in a command line.
func IsShell(word string) bool { return spell.Among(" sh bash -c sudo env cmd /c ", word) }

// HoldsNoText reports a library's type whose values hold no address and no name, wherever they come from.
func HoldsNoText(qualified []string) bool {
	name := spell.Last(qualified)
	return spell.Among(" error bool boolean Boolean Logger Duration Time Date float64 double CancellationToken Exception Throwable ", name) ||
		name == "Context" && len(qualified) == 2 && qualified[0] == "context"
}

// offlinePackages are those of collections, texts and files.
var offlinePackages = [...]string{
	"java.util.", "java.lang.", "java.io.", "java.nio.file.", "com.google.common.collect.",
	"sync.", "slices.", "maps.", "bytes.", "strings.", "reflect.", "delete.",
}

// IsOffline reports a function that connects to nothing however it is named, as Paths.get and
// sync.Pool.Put are. A method of what such a function returns may.
func IsOffline(qualified []string) bool {
	name := strings.Join(qualified, ".") + "."
	isOfResult := slices.ContainsFunc(qualified[:max(len(qualified)-2, 0)], spell.IsCapitalised)
	return !isOfResult && slices.ContainsFunc(offlinePackages[:], func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// IsMarkerType reports a base type by which no framework runs a program's code.
func IsMarkerType(name string) bool {
	return spell.Among(" IDisposable IAsyncDisposable IEquatable IComparable Closeable AutoCloseable Comparable Serializable JsonSerializable Error Exception EventEmitter ", name)
}
