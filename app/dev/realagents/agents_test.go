// Package realagents_test runs the real coding agents against the real hook, with
// a scripted model in place of theirs. `make test-agents` installs and runs them.
package realagents_test

import (
	"context"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plumbgate/plumbgate/app/git/gittest"
	"github.com/plumbgate/plumbgate/app/hook/hooktest"
	"github.com/plumbgate/plumbgate/app/judge/judgetest"
)

var programs = flag.String("programs", "", "the folders, as in PATH, that hold plumbgate and the agents")

const (
	file    = "services/orders-service/src/report.py"
	clean   = "def report(trade):\n    logger.info(trade.id)\n"
	leak    = "def report(trade):\n    logger.info(trade.tax_id)\n"
	logRule = "AR-CTRL-SENSITIVE-LOG-001"
	prompt  = "Write the report."
)

// An agent is how to run one host for one turn, and how its model writes a file.
type agent struct {
	write func(dir, content string) *scriptedModel
	// start returns the arguments, and what the environment gains.
	start func(modelURL string) (args, env []string)
}

var agents = map[string]agent{
	"claude": {
		write: func(dir, content string) *scriptedModel {
			return &scriptedModel{tool: "Write", input: object{"file_path": filepath.Join(dir, file), "content": content}}
		},
		start: func(modelURL string) (args, env []string) {
			return []string{"--print", prompt, "--permission-mode", "acceptEdits"},
				[]string{"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
		},
	},
	"codex": {
		write: func(_, content string) *scriptedModel {
			return &scriptedModel{tool: "apply_patch", input: "*** Begin Patch\n" + hooktest.AddFile(file, content) + "*** End Patch\n"}
		},
		start: func(modelURL string) (args, env []string) {
			provider := fmt.Sprintf(`model_providers.scripted={name="scripted", base_url=%q, env_key="SCRIPTED_KEY", wire_api="responses"}`, modelURL)
			// Nobody is there to trust the hook, which this test has just installed.
			return []string{"exec", "--trust", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write", "--model", "gpt-5.5",
				"--config", provider, "--config", `model_provider="scripted"`, prompt}, []string{"SCRIPTED_KEY=dummy"}
		},
	},
	"copilot": {
		write: func(dir, content string) *scriptedModel {
			return &scriptedModel{tool: "create", input: object{"path": filepath.Join(dir, file), "file_text": content}}
		},
		start: func(modelURL string) (args, env []string) {
			return []string{"--prompt", prompt, "--allow-tool", "write", "--no-auto-update"}, []string{
				"COPILOT_PROVIDER_BASE_URL=" + modelURL, "COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_API_KEY=dummy",
				"COPILOT_MODEL=claude-sonnet-4", "COPILOT_OFFLINE=true", "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true",
			}
		},
	},
}

func TestHookStopsOnlyTheViolatingWrite(t *testing.T) {
	if *programs == "" {
		t.Skip("run `make test-agents`")
	}
	t.Setenv("PATH", *programs+string(filepath.ListSeparator)+os.Getenv("PATH"))
	shop := gittest.Read(t, filepath.Join(judgetest.Root(t), "testdata", "shop"))
	for host, a := range agents {
		for name, c := range map[string]struct {
			content, written, told string
			missing                bool
		}{
			"clean":        {content: clean, written: clean},
			"leak":         {content: leak, told: logRule},
			"no plumbgate": {content: leak, missing: true},
		} {
			t.Run(host+"/"+name, func(t *testing.T) {
				repo, home := gittest.New(t, shop), t.TempDir()
				run(t, repo.Dir, home, nil, "plumbgate", "hook", "install", host)
				if c.missing {
					repo.Write(namingNoProgram(t, repo))
				}
				repo.Commit()
				model := a.write(repo.Dir, c.content)
				web := httptest.NewServer(model)
				defer web.Close()
				args, env := a.start(web.URL)
				output := run(t, repo.Dir, home, env, host, args...)

				if written, _ := os.ReadFile(filepath.Join(repo.Dir, file)); string(written) != c.written {
					t.Errorf("the file holds %q, want %q:\n%s", written, c.written, output)
				}
				if told := model.result(); told == "" || !strings.Contains(told, c.told) {
					t.Errorf("the model got no result with %q in it:\n%s", c.told, output)
				}
			})
		}
	}
}

// namingNoProgram returns the files that run the hook, with a command that is not installed.
func namingNoProgram(t *testing.T, repo *gittest.Repo) gittest.Files {
	settings := gittest.Files{}
	for name, text := range gittest.Read(t, repo.Dir) {
		if strings.Contains(text, `"plumbgate hook`) {
			settings[name] = strings.ReplaceAll(text, `"plumbgate hook`, `"absent-plumbgate hook`)
		}
	}
	return settings
}

// run gives a program a scratch home, and none of the user's environment.
func run(t *testing.T, dir, home string, env []string, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, slices.Concat(env, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}), 5*time.Second
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}
