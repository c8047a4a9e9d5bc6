package constraints_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/constraints"
	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/link/linktest"
)

// breaches returns the lines of a file that break a control.
func breaches(t *testing.T, control fact.Control, path, text string) []int {
	t.Helper()
	files := linktest.Files{path: text}
	r := files.Open(t, linktest.Program(files.Policy())).Reader()
	var lines []int
	for _, use := range constraints.New([]fact.Control{control}).Find(r, r.File(path)) {
		if control.States(use) {
			lines = append(lines, use.Line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func list(items ...string) []string { return items }

// A line that starts with ! breaks the control.
func TestConstraints(t *testing.T) {
	for name, c := range map[string]struct {
		control    fact.Control
		path, text string
	}{
		"identifiers": {fact.Control{ForbiddenIdentifiers: list("legacy_id", "Random", "System.exit", "ssn", "unsafe*")}, "A.java", `class A { void f() {
			!a = b.legacyId;
			!a = b.getLegacyID();
			!a = row.get("legacy_id");
			!a = new Random();
			!System.exit(1);
			!a = b.SSN;
			!unsafeCopy();
			a = random + legacyIdentity + className + process.exit(1); // legacy_id
			a = "the legacy_id is gone";
			}}`},
		"struct tags":      {fact.Control{ForbiddenIdentifiers: list("cvv")}, "a.go", "package a\ntype Card struct {\n!A string `json:\"cvv,omitempty\"`\nB string `json:\"cvv_set\"`\n}"},
		"wildcard imports": {fact.Control{ForbiddenCalls: list("os.system")}, "a.py", "from os import *\n!system(command)\ngetcwd()"},
		"python imports": {fact.Control{ForbiddenImports: list("pickle", "os.system", "xml.*")}, "a.py", `
			!import pickle
			!from os import system
			!import xml.dom.minidom as m
			!importlib.import_module("pickle")
			import pickles, os
			from .pickle import load
			from mine import pickle`},
		"script imports": {fact.Control{ForbiddenImports: list("lodash", "child_process", "@acme/old")}, "a.js", `
			!import get from "lodash/get";
			!const cp = require("node:child_process");
			!import { a } from "@acme/old";
			import b from "./lodash";
			import c from "lodash-es";`},
		"java imports": {fact.Control{ForbiddenImports: list("org.apache.log4j")}, "A.java", `
			!import org.apache.log4j.Logger;
			import org.apache.log4jx.Logger;
			class A { void f() {
			!org.apache.log4j.MDC.clear();
			}}`},
		"python calls": {fact.Control{ForbiddenCalls: list("eval", "subprocess.run", "os.system")}, "a.py", `
			import subprocess as sp
			from os import system
			!eval(text)
			!sp.run(command)
			!system(command)
			!later = sp.run
			model.eval()
			evaluate(text)
			job.run()
			text = "eval(x)"  # eval(x)`},
		"java calls": {fact.Control{ForbiddenCalls: list("Runtime.exec", "printStackTrace")}, "A.java", `class A { void f(Runtime rt) {
			!rt.exec(c);
			!Runtime.getRuntime().exec(c);
			!e.printStackTrace();
			!errors.forEach(Throwable::printStackTrace);
			var made = Runtime.getRuntime();
			!made.exec(c);
			job.exec(c);
			}}`},
		"literals": {fact.Control{ForbiddenLiterals: list("prod.internal")}, "a.go", `package a
			!var a = "https://db.prod.internal/x"
			var b = prod.internal // prod.internal`},
		"literals in settings": {fact.Control{ForbiddenLiterals: list("prod.internal")}, "application.properties", `
			!db.host=db.prod.internal
			# db.prod.internal`},
		"patterns": {fact.Control{ForbiddenPatterns: list(`verify\s*=\s*False`, `\b0o777\b`)}, "a.py", `
			!get(url, verify = False)
			!chmod(path, 0o777)
			get(url)  # verify=False, 0o777`},
		"patterns in settings": {fact.Control{ForbiddenPatterns: list(`sslmode=disable`)}, "application.properties", `
			!url=jdbc:postgresql://db/x?sslmode=disable
			# sslmode=disable`},
		"dependencies": {fact.Control{ForbiddenDependencies: list("left-pad", "@bad")}, "package.json", `{"dependencies": {
			!"left-pad": "1",
			!"@bad/thing": "1",
			"left-padding": "1"}}`},
		"maven dependencies": {fact.Control{ForbiddenDependencies: list("log4j-core", "com.old")}, "build.gradle", `dependencies {
			!implementation 'org.apache.logging.log4j:log4j-core:2.0'
			!implementation 'com.old:anything:1'
			implementation 'org.apache.logging.log4j:log4j-api:2.0'
			}`},
		"allowed dependencies": {fact.Control{AllowedDependencies: list("express", "@acme/*")}, "package.json", `{"dependencies": {
			"express": "5", "@acme/log": "1",
			!"koa": "1"},
			"devDependencies": {"jest": "1"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			var want []int
			lines := strings.Split(c.text, "\n")
			for i, line := range lines {
				var marked bool
				if lines[i], marked = strings.CutPrefix(strings.TrimSpace(line), "!"); marked {
					want = append(want, i+1)
				}
			}
			if got := breaches(t, c.control, c.path, strings.Join(lines, "\n")); !slices.Equal(got, want) {
				t.Errorf("got lines %v, want %v", got, want)
			}
		})
	}
}

func TestBounds(t *testing.T) {
	for _, c := range []struct {
		bound           fact.Bound
		within, outside []string
	}{
		{fact.Bound{Key: "tls", OneOf: list("true")}, list("true", "TRUE", "on", "${TLS}", "${TLS:true}"), list("false", "0", "${TLS:false}", "")},
		{fact.Bound{Key: "mode", NoneOf: list("none")}, list("strict"), list("None", "strict,none")},
		{fact.Bound{Key: "protocols", Min: "TLSv1.2"}, list("TLSv1.2", "TLSv1.3,TLSv1.2", "Tls12", "1.3"), list("TLSv1", "TLSv1.1,TLSv1.2", "SSLv3", "TLS1_1", "any")},
		{fact.Bound{Key: "min.version", Min: "1.9"}, list("1.9.0", "1.10"), list("1.8.9")},
		{fact.Bound{Key: "ratio", Max: "0.5"}, list("0.25", "0.5"), list("0.51", "1")},
		{fact.Bound{Key: "retention", Min: "30d", Max: "1y"}, list("30d", "720h", "P1M", "P365D", "6 months"), list("29d", "PT30M", "719h59m", "2y", "forever")},
		{fact.Bound{Key: "retention.days", Min: "30 days"}, list("90"), list("7")},
		{fact.Bound{Key: "size", Max: "10MB"}, list("512KB", "10Mi"), list("1GB")},
		{fact.Bound{Key: "url", Pattern: "^https://"}, list("https://a"), list("http://a")},
	} {
		for _, value := range slices.Concat(c.within, c.outside) {
			broken := breaches(t, fact.Control{Properties: []fact.Bound{c.bound}}, "application.properties", c.bound.Key+"="+value) != nil
			if broken != slices.Contains(c.outside, value) {
				t.Errorf("%s: %q is broken = %v", c.bound, value, broken)
			}
		}
	}
}

func TestBoundsFindTheirKeys(t *testing.T) {
	control := fact.Control{Properties: []fact.Bound{
		{Key: "server.ssl.enabled", OneOf: list("true")}, {Key: "*.ciphers", NoneOf: list("rc4")}, {Key: "debug", OneOf: list("false"), Files: list("*-prod.yml")},
	}}
	for file, want := range map[[2]string][]int{
		{"a/application.yml", "server:\n  ssl:\n    enabled: false\ndebug: true"}: {3},
		{"a/application-prod.yml", "debug: true\nssl:\n  enabled: false"}:         {1},
		{"a/application.yml", "web:\n  ciphers:\n    - aes\n    - rc4"}:           {4},
		{"a/Dockerfile", "FROM x\nENV SERVER_SSL_ENABLED=false"}:                  {2},
	} {
		if got := breaches(t, control, file[0], file[1]); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", file, got, want)
		}
	}
}
