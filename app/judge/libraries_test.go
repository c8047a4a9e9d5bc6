package judge_test

import (
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/app/judge"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/observe"
	"github.com/plumbgate/plumbgate/engine/policy"
	"github.com/plumbgate/plumbgate/engine/tree"
)

type texts = map[string]string

// An account has orders, which may not call billing, and the library repository common.
func accountWith(library texts) observe.Opener {
	repos := map[string]texts{"common": library, policy.CentralRepo: {
		policy.ConfigPath: "governance: {file: a.json}\nmapping: [{repo: orders, node: orders}]\nlibraries: [common]\n",
		"a.json": `{"nodes": [{"unique-id": "orders", "node-type": "service"}, {"unique-id": "billing", "node-type": "service"}],
"controls": {"pii": {"requirements": [{"config": {"forbidden_in_logs": ["ssn"], "forbidden_in_storage": ["ssn"], "forbidden_calls": ["eval"]}}]}}}`,
	}}
	return func(name string) (tree.Tree, string, error) {
		if repos[name] == nil {
			return nil, "", fs.ErrNotExist
		}
		return tree.Of(repos[name]), "0", nil
	}
}

// findingsOf judges the addition of some files to a repository of that account.
func findingsOf(t *testing.T, repo string, account observe.Opener, scope observe.Scope, base, added texts) string {
	t.Helper()
	head := texts{}
	maps.Copy(head, base)
	maps.Copy(head, added)
	landing, err := tree.Merge(tree.Of(base), tree.Of(base), tree.Of(head))
	if err != nil {
		t.Fatal(err)
	}
	result, err := judge.New(lang.InProcess{}).Judge(t.Context(), judge.Case{Landing: landing, Scope: scope, Repo: repo, Elsewhere: account})
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, f := range result.Verdict.Findings {
		if f.RuleID != "AR-CALM-001" && f.Severity != fact.Warning {
			found = append(found, fmt.Sprintf("%s %s:%s", f.RuleID, f.Repo, f.Path))
		}
	}
	return strings.Join(found, ", ")
}

func TestACallInsideALibraryRepositoryIsItsCallers(t *testing.T) {
	t.Parallel()
	for file, c := range map[string]struct {
		library, base texts
		caller        string
	}{
		"app.py": {
			texts{"setup.py": "", "acme/__init__.py": "", "acme/pay.py": "import requests\ndef charge():\n    requests.post('http://billing/x')\n"}, nil,
			"from acme import pay\npay.charge()\n",
		},
		"main.go": {
			texts{"go.mod": "module acme.dev/common/v2\n", "pay/pay.go": "package pay\nimport \"net/http\"\nfunc Charge() { http.Get(\"http://billing/x\") }\n"},
			texts{"go.mod": "module acme.dev/orders\nrequire acme.dev/common/v2 v2.1.0\n"},
			"package main\nimport \"acme.dev/common/v2/pay\"\nfunc main() { pay.Charge() }\n",
		},
		"app.ts": {
			texts{"package.json": `{"name": "acme-pay", "main": "dist/index.js"}`, "src/index.ts": "export function charge() { return fetch('http://billing/x') }\n"},
			texts{"package.json": `{"name": "orders", "dependencies": {"acme-pay": "^1.2.0"}}`},
			"import { charge } from 'acme-pay'\ncharge()\n",
		},
		"src/main/java/shop/App.java": {
			texts{"src/main/java/acme/Pay.java": "package acme;\nimport java.net.URL;\npublic class Pay { public static void charge() throws Exception { new URL(\"http://billing/x\").openConnection(); } }\n"}, nil,
			"package shop;\nimport acme.Pay;\nclass App { void run() throws Exception { Pay.charge(); } }\n",
		},
		"App.cs": {
			texts{"Pay/Pay.cs": "using System.Net.Http;\nnamespace Acme;\npublic class Pay { public static void Charge() { new HttpClient().GetAsync(\"http://billing/x\"); } }\n"}, nil,
			"using Acme;\nnamespace Shop;\nclass App { void Run() { Pay.Charge(); } }\n",
		},
		"app.rb": {
			texts{"acme.gemspec": "", "lib/acme/pay.rb": "require 'net/http'\nmodule Acme\n  class Pay\n    def self.charge\n      Net::HTTP.get(URI('http://billing/x'))\n    end\n  end\nend\n"}, nil,
			"require 'acme/pay'\nAcme::Pay.charge\n",
		},
		"src/main.rs": {
			texts{"Cargo.toml": "[package]\nname = \"acme-pay\"\n", "src/lib.rs": "pub async fn charge() { reqwest::get(\"http://billing/x\").await; }\n"},
			texts{"Cargo.toml": "[package]\nname = \"orders\"\n[dependencies]\nacme-pay = \"1\"\n"},
			"async fn run() { acme_pay::charge().await; }\n",
		},
		"src/App.php": {
			texts{"src/Pay.php": "<?php\nnamespace Acme;\nclass Pay { public static function charge() { return file_get_contents('http://billing/x'); } }\n"}, nil,
			"<?php\nnamespace Shop;\nuse Acme\\Pay;\nfunction run() { Pay::charge(); }\n",
		},
	} {
		account := accountWith(c.library)
		if got := findingsOf(t, "orders", account, observe.Change, c.base, texts{file: c.caller}); got != "AR-REL-001 :"+file {
			t.Errorf("%s: got %q", file, got)
		}
		if got := findingsOf(t, "orders", account, observe.Standing, c.base, texts{"other.py": "print(1)\n"}); got != "" {
			t.Errorf("%s: with no caller, got %q", file, got)
		}
	}
}

var pythonLibrary = texts{
	"acme/__init__.py": "",
	"acme/util.py": "import logging, os, requests\ndef note(value):\n    logging.info(value)\ndef add(a, b):\n    return a + b\n" +
		"def run(user):\n    logging.info(user.ssn)\n    eval(user.code)\ndef ping():\n    requests.get(os.environ['PEER_URL'])\n",
	"schema.sql":   "CREATE TABLE people (ssn text);\n",
	"compose.yaml": "services:\n  orders:\n    image: orders\n    environment: {PEER_URL: 'http://billing'}\n",
}

func TestARepositoryAnswersOnlyForWhatItUsesOfALibrary(t *testing.T) {
	t.Parallel()
	for call, want := range map[string]string{
		"add(1, 2)":      "",
		"note(user.ssn)": "AR-CTRL-SENSITIVE-LOG-001 :app.py",
		"ping()":         "AR-NET-001 :app.py", // the library's own compose file deploys nothing
		"run(user)":      "AR-CTRL-SENSITIVE-LOG-001 common:acme/util.py, pii common:acme/util.py",
	} {
		for _, scope := range []observe.Scope{observe.Change, observe.Standing} {
			caller := texts{"app.py": "from acme import util\ndef go(user):\n    util." + call + "\n"}
			if got := findingsOf(t, "orders", accountWith(pythonLibrary), scope, nil, caller); got != want {
				t.Errorf("%s in the scope %d: got %q, want %q", call, scope, got, want)
			}
		}
	}
	if got := findingsOf(t, "orders", accountWith(nil), observe.Change, nil, texts{"app.py": "print(1)\n"}); got != "AR-INPUT-001 :app.py" {
		t.Errorf("with no such library, got %q", got)
	}
}

func TestInALibraryRepointingAConstantAsksForReview(t *testing.T) {
	t.Parallel()
	library := texts{
		"acme/hosts.py": "PEER = 'http://stock'\nKEY = 'PEER_URL'\n\n\nMANUAL = 'http://stock/docs'\n",
		"acme/util.py":  "import os, requests\nfrom acme.hosts import KEY, PEER\ndef ping():\n    requests.get(os.getenv(KEY, PEER))\n",
	}
	for edit, want := range map[[2]string]string{
		{"stock'", "billing'"}:         "AR-MAP-001 :acme/hosts.py",
		{"stock/docs", "billing/docs"}: "",
	} {
		edited := texts{"acme/hosts.py": strings.Replace(library["acme/hosts.py"], edit[0], edit[1], 1)}
		if got := findingsOf(t, "common", accountWith(library), observe.Change, library, edited); got != want {
			t.Errorf("%q: got %q, want %q", edit, got, want)
		}
	}
}

func TestInALibraryOnlyAnEditThatMayConnectAsksForReview(t *testing.T) {
	t.Parallel()
	for edit, want := range map[[2]string]string{
		{"a + b", "b + a"}:                             "",
		{"a + b", "eval(a)"}:                           "pii :acme/util.py",
		{"os.environ['PEER_URL']", "'http://billing'"}: "AR-MAP-001 :acme/util.py",
	} {
		edited := texts{"acme/util.py": strings.Replace(pythonLibrary["acme/util.py"], edit[0], edit[1], 1)}
		if got := findingsOf(t, "common", accountWith(pythonLibrary), observe.Change, pythonLibrary, edited); got != want {
			t.Errorf("%q: got %q, want %q", edit, got, want)
		}
	}
}
