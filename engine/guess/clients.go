package guess

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// NamesClientPackage reports a folder that holds a node's client: client, or orders-sdk in the folder of orders.
func NamesClientPackage(folder, node string) bool {
	rest := strings.Replace(spell.Fold(folder), Stem(node), "", 1)
	return spell.Among(" client apiclient sdk ", rest)
}

// LibraryHosts lists the hosts that a library may be the client of: gotenberg, for gotenberg_client.
// The name is that of a function in it. Libraries that are named for a monitor are called by it.
func LibraryHosts(name []string) (hosts []string) {
	const packageParts = 3
	const everyday = " client server service core common http util utils data cache queue mail mailer email store storage search index proxy auth admin " +
		"frontend backend worker jobs gateway registry router database model models file files image images text time path user users event events " +
		"java javax spring system microsoft google github apache node react next django flask rails config scheduler session log logging " +
		"prometheus grafana nginx caddy envoy traefik otel broker runner executor task tasks socket stream "
	for _, part := range name[:min(len(name)-1, packageParts)] {
		for word := range strings.FieldsFuncSeq(strings.ToLower(part), func(c rune) bool { return c == '-' || c == '_' }) {
			if word = strings.TrimSuffix(strings.TrimPrefix(word, "py"), "io"); len(word) > 3 && !spell.Among(everyday, word) {
				hosts = append(hosts, word)
			}
		}
	}
	return hosts
}

// NamesGeneratedFile reports a file such as orders.pb.go, which has the clients of proto services.
func NamesGeneratedFile(file string) bool {
	return endsWithAny(spell.Stem(file), ".pb _pb _pb2 _pb2_grpc .connect .twirp") || strings.HasSuffix(spell.Stem(file), "Grpc")
}

// ServiceOf is the proto service that a generated client's type is named for, or "".
func ServiceOf(client string) string {
	for _, ending := range [...]string{"BlockingStub", "FutureStub", "CoroutineStub", "Stub", "Client"} {
		if service, ok := strings.CutSuffix(client, ending); ok && spell.IsCapitalised(service) {
			return service
		}
	}
	return ""
}
