package rehearsal_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/plumbgate/plumbgate/app/dev/githubsim"
	"github.com/plumbgate/plumbgate/ledger/pgtest"
)

const examplesFile = "../../../testdata/node/node_modules/@octokit/webhooks-examples/api.github.com/index.json"

// TestGitHubsExamplePayloads sends the server a recorded payload of each event
// and action, which the simulator had no part in shaping.
func TestGitHubsExamplePayloads(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(examplesFile)
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("GitHub's example payloads are missing: run npm install in testdata/node")
	}
	check(t, err)
	var events []struct {
		Name     string
		Examples []json.RawMessage
	}
	check(t, json.Unmarshal(text, &events))

	database := pgtest.URL(t)
	stage, _ := newStage(t, "DATABASE_URL="+database)
	startReplica(t, stage)
	for _, event := range events {
		for i, body := range event.Examples {
			stage.GitHub.Send(githubsim.Event{GUID: fmt.Sprint(event.Name, "-", i), Name: event.Name, Body: body})
		}
	}
	for _, d := range stage.GitHub.Deliveries() {
		if !d.OK() {
			t.Errorf("example %s was answered %d", d.GUID, d.Status)
		}
	}

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	if err := awaitIdle(ctx, database); err != nil {
		t.Errorf("the queue did not drain: %v", err)
	}
	db, err := pgx.Connect(t.Context(), database)
	check(t, err)
	defer db.Close(t.Context())
	var handled, evidence int
	check(t, db.QueryRow(t.Context(), `SELECT count(*), (SELECT count(*) FROM evidence WHERE kind IN ('verdict', 'enforcement'))
		FROM river_job WHERE kind = 'delivery' AND state = 'completed'`).Scan(&handled, &evidence))
	// The examples are of accounts that this server does not serve. Those that name no
	// installation, or an action of no interest, are answered and not stored.
	const ofInterest = 34
	if handled != ofInterest || evidence > 0 {
		t.Errorf("%d examples were handled, and left %d results in the ledger", handled, evidence)
	}
}
