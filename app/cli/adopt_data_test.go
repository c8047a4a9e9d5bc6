package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/engine/adopt"
	"github.com/plumbgate/plumbgate/engine/fact"
)

// sharingData has two services that meet in a topic and a table.
var sharingData = gittest.Files{
	"compose.yaml":        "services:\n  bookings: {build: bookings}\n  rooms: {build: rooms}\n  db: {image: 'postgres:17'}\n  kafka: {image: apache/kafka}\n",
	"main.tf":             "resource \"aws_s3_bucket\" \"scans\" {\n  bucket = \"passport-scans\"\n}\n",
	"bookings/Dockerfile": "FROM python\n",
	"bookings/app.py": `import psycopg
from kafka import KafkaProducer
db = psycopg.connect("postgres://db/hotel")
db.execute("SELECT id FROM public.Rooms")
db.execute("INSERT INTO stays (id) VALUES (1)")
KafkaProducer(bootstrap_servers="kafka:9092").send("stays.v1", b"")
`,
	"template.yaml": `Resources:
  Failures: {Type: AWS::SQS::Queue, Properties: {QueueName: undelivered}}
  Rooms:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: rooms
      DeadLetterQueue: {Type: SQS, TargetArn: !GetAtt Failures.Arn}
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt Failures.Arn}}}
`,
	"rooms/Dockerfile": "FROM python\n",
	"rooms/app.py": `import psycopg
from kafka import KafkaConsumer, KafkaProducer
db = psycopg.connect("postgres://db/hotel")
db.execute("SELECT id FROM rooms")
db.execute("UPDATE rooms SET clean = false")
KafkaConsumer("stays.v1", bootstrap_servers="kafka:9092")
KafkaProducer(bootstrap_servers="kafka:9092").send("stays.v1.DLT", b"")
`,
}

func TestInitDraftsDataAssetsAndGraphDrawsTheirDirection(t *testing.T) {
	repo := gittest.New(t, sharingData)
	succeeded(t, repo.Dir, "init")
	repo.Commit()
	succeeded(t, repo.Dir, "validate")
	if verdict := checked(t, repo.Dir, "--all"); verdict.Decision != fact.Allowed {
		t.Errorf("what stands is %s: %s", verdict.Decision, ruleIDs(verdict))
	}

	repo.Write(gittest.Files{"bookings/more.py": `import boto3
from app import db
db.execute("DELETE FROM rooms")
boto3.client("s3").get_object(Bucket="passport-scans", Key="a")
`})
	if got := ruleIDs(checked(t, repo.Dir)); strings.Count(got, "AR-DATA-001") != 2 {
		t.Errorf("writing a table that is only read, and reading a bucket, get %q", got)
	}
	var g adopt.Graph
	if err := json.Unmarshal([]byte(succeeded(t, repo.Dir, "graph", "--format", "json")), &g); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, a := range g.Accesses {
		got = append(got, fmt.Sprintf("%s %s %s %t", a.From, a.Direction, a.To, a.Declared))
	}
	want := []string{
		"bookings read passport-scans-bucket false", "bookings read rooms-table true", "bookings write rooms-table false",
		"bookings write stays-v1-topic true", "rooms read rooms-table true", "rooms write rooms-table true", "rooms read stays-v1-topic true",
		"rooms write undelivered-queue true",
	}
	if !slices.Equal(got, want) || len(g.Unused) > 0 {
		t.Errorf("accesses %q and unused %v, want %q", got, g.Unused, want)
	}
	for format, shown := range map[string]string{"text": "write, UNDECLARED", "mermaid": "==>|undeclared write|", "svg": "rooms reads stays-v1-topic: declared"} {
		if out := succeeded(t, repo.Dir, "graph", "--format", format); !strings.Contains(out, shown) {
			t.Errorf("%s lacks %q:\n%s", format, shown, out)
		}
	}
}

func TestInitKeepsNamesakeFunctionsOfTwoStacksApart(t *testing.T) {
	files := gittest.Files{}
	for _, stack := range []string{"bookings", "rooms"} {
		files[stack+"/template.yaml"] = "Resources:\n  UpdateFunction: {Type: AWS::Serverless::Function, Properties: {CodeUri: src/update}}\n"
		files[stack+"/src/update/main.py"] = "def handler(event, context):\n    return event\n"
		files[stack+"/src/update/requirements.txt"] = "boto3\n"
	}
	repo := gittest.New(t, files)
	succeeded(t, repo.Dir, "init")
	config, err := os.ReadFile(filepath.Join(repo.Dir, ".plumbgate", "config.yaml"))
	if drafted := string(config); !strings.Contains(drafted, "bookings-update}") || !strings.Contains(drafted, "rooms-update}") {
		t.Errorf("each function should be a node (%v):\n%s", err, drafted)
	}
	repo.Commit()
	repo.Write(gittest.Files{"rooms/src/update/more.py": "def more():\n    return 1\n", "bookings/src/update/more.py": "def more():\n    return 2\n"})
	if verdict := checked(t, repo.Dir); verdict.Decision != fact.Allowed {
		t.Errorf("an edit of each function is %s: %s", verdict.Decision, ruleIDs(verdict))
	}
}

func TestInitFindsTheFunctionsOfAStackWithNoBuildFile(t *testing.T) {
	repo := gittest.New(t, gittest.Files{
		"template.yaml": "Resources:\n  Book: {Type: AWS::Serverless::Function, Properties: {CodeUri: src/book, Handler: app.handler}}\n" +
			"  Remind: {Type: AWS::Serverless::Function, Properties: {CodeUri: src/remind/}}\n",
		"src/book/app.py":     "def handler(event, context):\n    return event\n",
		"src/remind/index.js": "exports.handler = async (event) => event;\n",
	})
	succeeded(t, repo.Dir, "init")
	config, err := os.ReadFile(filepath.Join(repo.Dir, ".plumbgate", "config.yaml"))
	if drafted := string(config); !strings.Contains(drafted, "src/book") || !strings.Contains(drafted, "src/remind") {
		t.Errorf("each function should be a node (%v):\n%s", err, drafted)
	}
}
