package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/address"
)

func spelled(settings []Setting) string {
	var texts []string
	for _, s := range settings {
		texts = append(texts, s.Text)
	}
	return strings.ReplaceAll(strings.Join(texts, " "), address.Hole, "?")
}

func deployment(name, container string) string {
	return fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s}\n"+
		"spec: {template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{%s}]}}}\n", name, container)
}

func TestProperty(t *testing.T) {
	for _, c := range []struct{ name, files, key, want string }{
		{"the environment beats a file, in any spelling", `
-- rooms/application.yml --
peer.base-url: http://bookings
-- compose.yaml --
services: {rooms: {environment: [PEER_BASEURL=http://invoices]}}`, "peer.baseUrl", "http://invoices"},
		{"a real host beats localhost in another profile", `
-- rooms/appsettings.json --
{"Peer": {"Url": "http://bookings"}}
-- rooms/Properties/launchSettings.json --
{"profiles": {"dev": {"environmentVariables": {"Peer__Url": "http://localhost:1"}}}}`, "Peer:Url", "http://bookings"},
		{"a deployed localhost is a sidecar, and stands", `
-- rooms/.env --
PEER=http://bookings
-- compose.yaml --
services: {rooms: {environment: [PEER=http://localhost:1]}}`, "PEER", "http://localhost:1"},
		{"deployments that differ all count", `
-- compose.yaml --
services: {rooms: {environment: [PEER=bookings]}}
-- k8s.yaml --
` + deployment("rooms", "env: [{name: PEER, value: invoices}]"), "PEER", "bookings invoices"},
		{"a key may refer to the variable spelled like itself", `
-- rooms/application.properties --
peer.url=${PEER_URL:http://${peer.host}}
peer.host=bookings`, "peer.url", "http://bookings"},
		{"a cycle is unknown", `
-- rooms/application.properties --
a=http://${b}
b=${a}`, "a", "http://?"},
		{"a value that compose passes through falls to the image", `
-- rooms/Dockerfile --
ARG HOST=bookings
ENV PEER=http://$HOST
-- compose.yaml --
services: {web: {build: {context: rooms, args: [HOST=invoices]}, environment: [PEER]}}`, "PEER", "http://invoices"},
		{"an example stands in for a file that compose loads and git leaves out", `
-- compose.yaml --
services: {rooms: {env_file: rooms/.env}}
-- rooms/.env.example --
PEER=http://bookings`, "PEER", "http://bookings"},
		{"an example does not count otherwise", `
-- rooms/.env.example --
PEER=http://bookings`, "PEER", ""},
		{"a name may be in any case", `
-- Docker-Compose.YML --
services: {ROOMS: {environment: [PEER=bookings]}}`, "PEER", "bookings"},
		{"a profile for all but tests counts", `
-- rooms/application.yml --
{spring.profiles: "!test", peer: bookings}
---
{spring.profiles: test, peer: invoices}`, "peer", "bookings"},
		{"a Java option is a property", `
-- compose.yaml --
services: {rooms: {environment: {JAVA_OPTS: -Xmx1g -Dpeer.url=http://bookings}}}`, "peer.url", "http://bookings"},
		{"the end of a key stands for it", `
-- rooms/config.yaml --
clinic: {peer: {url: http://bookings}}`, "peer.url", "http://bookings"},
		{"one word does not", `
-- rooms/config.yaml --
clinic: {peer: {url: http://bookings}}`, "url", ""},
		{"a file above the folder is shared", `
-- config.json --
{"PeerAddress": "bookings:80"}`, "PeerAddress", "bookings:80"},
		{"a store labelled as its service is not that service", `
-- k8s.yaml --
` + deployment("rooms-v1", "image: postgres, env: [{name: PEER, value: bookings}]"), "PEER", ""},
		{"an image that differs only by tag leads nowhere", `
-- compose.yaml --
services: {a: {build: rooms, image: "clinic/all:a"}, c: {build: invoices, image: "clinic/all:c"}}
-- k8s.yaml --
` + deployment("b", "image: 'clinic/all:b', env: [{name: PEER, value: bookings}]"), "PEER", ""},
		{"an image leads to its source through compose", `
-- compose.yaml --
services: {a: {build: rooms, image: clinic/wards}}
-- k8s.yaml --
` + deployment("b", "image: 'clinic/wards:3', env: [{name: PEER, value: bookings}]"), "PEER", "bookings"},
	} {
		if got := spelled(newClinic(t, c.files).Property("rooms", c.key)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTraceRunsFromTheKeyToItsSources(t *testing.T) {
	found := newClinic(t, `
-- rooms/application.yml --
a: 1
peer: http://${HOST}
-- compose.yaml --
services:
  rooms:
    environment:
      HOST: ${TARGET}
-- .env --
TARGET=bookings`).Property("rooms", "peer")
	var got []string
	for _, step := range found[0].Trace {
		got = append(got, fmt.Sprintf("%s:%d %s", step.Path, step.Line, step.Note))
	}
	if want := []string{"rooms/application.yml:2 sets peer", "compose.yaml:4 sets HOST", ".env:1 sets TARGET"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCallee(t *testing.T) {
	s := newClinic(t, `
-- compose.yaml --
services:
  web: {build: gateway, container_name: edge, ports: ["80:8080"]}
  bookings: {ports: ["81:8080", "82:8080"]}
  invoices: {ports: ["82:8080"]}
-- invoices/application.yml --
spring.application.name: Ledger
server.port: 8443
-- k8s/service.yaml --
apiVersion: v1
kind: Service
metadata: {name: wards}
spec: {selector: {app: rooms-v2}}
-- k8s/deployment.yaml --
`+deployment("rooms-v2", "image: x"))
	for _, c := range []struct {
		host string
		port int
		want string
	}{
		{"edge", 0, "gateway"}, {"localhost", 80, "gateway"}, {"", 81, "bookings"}, {"localhost", 82, ""}, {"127.0.0.1", 8443, "invoices"},
		{"ledger", 0, "invoices"}, {"wards.prod.svc.cluster.local", 0, "rooms"}, {"wards.prod", 0, "rooms"}, {"wards.com", 0, ""}, {"nobody", 0, ""},
	} {
		got := ""
		if party, _ := s.Callee("rooms", c.host, c.port); party != nil {
			got = party.Names[0]
		}
		if got != c.want {
			t.Errorf("%s:%d is %q, want %q", c.host, c.port, got, c.want)
		}
	}
}

func TestGuessesNeedTheCodeToMentionTheKey(t *testing.T) {
	s := newClinic(t, `
-- rooms/main.go --
package main
// UNREAD_URL is not used.
var peer, shown = setting("PEER_URL"), setting("LOGIN_REDIRECT_URL")
-- compose.yaml --
services:
  rooms:
    environment: {PEER_URL: "http://bookings", UNREAD_URL: "http://invoices", LOGIN_REDIRECT_URL: "http://gateway"}`)
	if got := s.Guesses("rooms"); len(got) != 1 || got[0].Address != "http://bookings" {
		t.Errorf("got %+v", got)
	}
}

func TestAGatewayWithNoTableRoutesToWhatRegisters(t *testing.T) {
	build := func(service, dependency string) string {
		return fmt.Sprintf("-- %s/build.gradle --\nimplementation 'g:%s'\n-- %[1]s/A.java --\n-- %[1]s/application.yml --\nspring.application.name: %[1]s\n", service, dependency)
	}
	files := build("rooms", "eureka-client") + build("invoices", "eureka-server") + build("bookings", "web") + build("gateway", "netflix-zuul")
	if got := newClinic(t, files).Guesses("gateway"); len(got) != 1 || got[0].Address != "rooms" {
		t.Errorf("got %+v", got)
	}
	if got := newClinic(t, files+"zuul.routes.bookings: /b/**\n").Guesses("gateway"); len(got) > 0 {
		t.Errorf("with a table got %+v", got)
	}
}

func TestRouted(t *testing.T) {
	s := newClinic(t, `
-- ingress.yaml --
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: edge}
spec:
  rules:
    - http: {paths: [{path: /, backend: {serviceName: rooms}}, {path: /api, backend: {serviceName: bookings}}]}`)
	if got := spelled(s.Routed("rooms", "/api/visits")); got != "bookings" {
		t.Errorf("got %q", got)
	}
	developed := newClinic(t, "-- rooms/proxy.conf.json --\n"+`{"/api/*": {"target": "http://localhost:8001"}}`)
	if got := spelled(developed.Routed("rooms", "/api/visits")); got != "http://localhost:8001" || len(developed.Connections("rooms")) > 0 {
		t.Errorf("behind a development server got %q", got)
	}
	if got := s.Routed("invoices", "/api/visits"); got != nil {
		t.Errorf("a page that the ingress does not serve goes to %v", got)
	}
}

func TestServer(t *testing.T) {
	s := newClinic(t, `
-- wards.proto --
service Wards {}
-- bookings/wards_pb2_grpc.py --
# Generated by the gRPC Python protocol compiler plugin. DO NOT EDIT!
add_WardsServicer_to_server(a, b)
-- rooms/main.go --
package main
func main() { pb.RegisterWardsServer(server, wards{}) }`)
	if party, _ := s.Server("Wards"); party == nil || party.Names[0] != "rooms" || !s.IsService("Wards") || s.IsService("Rooms") {
		t.Errorf("got %+v", party)
	}
}

func TestServedInEachLanguage(t *testing.T) {
	for name, text := range map[string]string{
		"a.py":   "class W(wards_pb2_grpc.WardsServicer): pass",
		"a.java": "class W extends WardsGrpc.WardsImplBase {}",
		"a.cs":   "class W : Wards.WardsBase { void Get(ServerCallContext c) {} }",
		"a.js":   "server.addService(proto.Wards.service, {});",
		"a.rs":   "fn main() { serve(WardsServer::new(w)); }",
		"a.rb":   "class W < Clinic::Wards::Service\nend",
	} {
		if party, _ := newClinic(t, "-- invoices/"+name+" --\n"+text).Server("Wards"); party == nil || party.Names[0] != "invoices" {
			t.Errorf("%s: got %+v", name, party)
		}
	}
}
