package githubsim

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const descriptionFile = "../../../testdata/node/node_modules/@octokit/openapi/generated/api.github.com.json"

// A description is GitHub's OpenAPI description.
type description struct {
	paths    object
	compiler *jsonschema.Compiler
}

func loadDescription(t *testing.T) description {
	text, err := os.ReadFile(descriptionFile)
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("GitHub's OpenAPI description is missing: run npm install in testdata/node")
	}
	check(t, err)
	doc := decode[object](t, text)
	// The package has an installation's account as a user and an enterprise at
	// once, where GitHub sends one or the other.
	account := doc["components"].(object)["schemas"].(object)["installation"].(object)["properties"].(object)["account"].(object)
	account["anyOf"] = account["allOf"]
	delete(account, "allOf")
	spellOutNullable(doc)
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)
	check(t, compiler.AddResource("github.json", doc))
	return description{doc["paths"].(object), compiler}
}

// spellOutNullable turns OpenAPI 3.0's "nullable" into JSON Schema.
func spellOutNullable(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			spellOutNullable(child)
		}
	case object:
		for _, child := range node {
			spellOutNullable(child)
		}
		if node["nullable"] == true {
			inner := object{}
			for key, value := range node {
				inner[key] = value
			}
			clear(node)
			node["anyOf"] = []any{object{"type": "null"}, inner}
		}
	}
}

func (d description) validate(t *testing.T, call Call, body []byte) {
	t.Helper()
	method, status := strings.ToLower(call.Method), fmt.Sprintf("%d", call.Status)
	operation, _ := d.paths[call.Route].(object)[method].(object)
	response, described := operation["responses"].(object)[status].(object)
	if !described {
		t.Fatalf("%s %s never answers %s", call.Method, call.Route, status)
	}
	pointer := "#/paths/" + url.PathEscape(strings.ReplaceAll(call.Route, "/", "~1")) + "/" + method + "/responses/" + status
	if ref, shared := response["$ref"].(string); shared {
		pointer = ref
	}
	schema, err := d.compiler.Compile("github.json" + pointer + "/content/application~1json/schema")
	check(t, err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	check(t, err)
	if err := schema.Validate(value); err != nil {
		t.Errorf("%s %s: %v", call.Method, call.Path, err)
	}
}

func TestEveryRouteAnswersAsGitHubDescribes(t *testing.T) {
	described := loadDescription(t)
	w := newWorld(t)
	w.acme.AddTeam("architects", w.alice)
	w.shop.Protect(DefaultBranch, "gate")
	w.shop.AddRuleset(DefaultBranch, "gate")
	pr := w.open()
	w.shop.Open(Proposal{Fork: true, Stack: DefaultBranch, Assignees: []*Account{w.bob}, Change: Change{
		By: w.bob, Files: Files{"moved.md": "shop\n"}, Delete: []string{"README.md"},
	}}).Merge(w.alice)
	pr.Review(Review{By: w.bob}, ReviewComment{Comment: Comment{Body: "x"}, Path: "src/app.py", Line: 20})
	comment := pr.Say(w.bob, "x")
	user, err := w.signIn(w.alice, "right")
	check(t, err)

	tried := map[string]bool{}
	try := func(client *http.Client, body object, requests ...string) {
		for _, request := range requests {
			got := w.call(client, strings.Replace(request, "~", "/repos/acme/shop", 1), body)
			call := w.Calls()[len(w.Calls())-1]
			if got.status/100 != 2 {
				t.Fatalf("%s: %d %s", request, got.status, got.body)
			}
			if got.status != http.StatusNoContent {
				described.validate(t, call, got.body)
			}
			tried[call.Method+" "+call.Route] = true
		}
	}
	try(w.asInstall, object{
		"name": "gate", "head_sha": pr.Head(), "output": object{"title": "t", "summary": "s", "annotations": []Annotation{
			{Path: "a", StartLine: 1, EndLine: 1, Level: "notice", Message: "m"},
		}},
	}, "POST ~/check-runs")
	run := fmt.Sprintf("~/check-runs/%d", pr.Check("gate").ID)
	try(w.asInstall, object{"conclusion": "failure"}, "PATCH "+run)
	try(w.asInstall, object{"body": "y", "event": "COMMENT"}, "POST ~/pulls/1/reviews", "POST ~/issues/1/comments",
		fmt.Sprintf("PATCH ~/issues/comments/%d", comment.ID), fmt.Sprintf("PATCH ~/pulls/comments/%d", pr.ReviewComments()[0].ID))
	try(w.asInstall, object{"team_reviewers": []string{"architects"}}, "POST ~/pulls/1/requested_reviewers")
	try(w.asInstall, nil, "GET ~/commits/"+pr.Head()+"/check-runs",
		"GET /installation/repositories", "GET /users/alice", "GET /orgs/acme/teams/architects/memberships/alice",
		"GET ~", "GET ~/collaborators/alice/permission", "GET ~/rules/branches/main", "GET ~/activity", "GET ~/branches/topic/1",
		"GET ~/branches/main", "GET ~/commits", "GET ~/compare/main...topic/1",
		"GET ~/commits/"+w.shop.Tip(DefaultBranch)+"/pulls", "GET ~/pulls?state=all", "GET ~/pulls/1", "GET ~/pulls/2",
		"GET ~/pulls/1/files", "GET ~/pulls/2/files", "GET ~/pulls/1/commits", "GET ~/pulls/1/reviews", "GET ~/pulls/1/comments",
		"GET ~/issues/1/comments", "GET ~/issues/comments")
	try(w.asInstall, nil, fmt.Sprintf("DELETE ~/issues/comments/%d", comment.ID), fmt.Sprintf("DELETE ~/pulls/comments/%d", pr.ReviewComments()[0].ID))
	try(user.client(), nil, "GET /user", "GET /user/installations", fmt.Sprintf("GET /user/installations/%d/repositories", w.in.ID), "GET /user/memberships/orgs/acme")
	try(w.asApp, nil, "GET /app", "GET /app/installations",
		fmt.Sprintf("POST /app/installations/%d/access_tokens", w.in.ID), "GET /app/hook/deliveries", fmt.Sprintf("POST /app/hook/deliveries/%d/attempts", w.Deliveries()[0].ID))
	w.background.Wait()
	try(http.DefaultClient, nil, "POST /app-manifests/"+w.submitManifest()+"/conversions")

	for _, rt := range routes() {
		if !tried[strings.ReplaceAll(rt.pattern, "...", "")] {
			t.Errorf("%s was not checked against the description", rt.pattern)
		}
	}
}
