package console_test

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a folder in which to keep pictures of each page, and its print as a PDF")

type browser struct {
	*testing.T
	ctx context.Context
}

func chromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("chromium is not on PATH")
	}
	t.Skip("chromium is not on PATH, so no page is tried in a browser")
	return ""
}

func launch(t *testing.T, program string) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stop := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return browser{t, ctx}
}

func run[T any](b browser, action chromedp.Action[T]) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.Fatal(err)
	}
	return result
}

// leave takes steps that load another page, and waits for it.
func (b browser) leave(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if _, err := chromedp.RunResponse(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) text() string { return run(b, chromedp.Evaluate[string](`document.body.innerText`)) }

func (b browser) reads(text string) {
	b.Helper()
	if page := b.text(); !strings.Contains(page, text) {
		b.Fatalf("the page lacks %q:\n%s", text, page)
	}
}

// tabTo presses Tab until an element has the focus, which must show at each stop.
func (b browser) tabTo(id string) {
	b.Helper()
	for range 60 {
		run(b, chromedp.KeyEvent("\t"))
		if run(b, chromedp.Evaluate[string](`getComputedStyle(document.activeElement).outlineStyle`)) != "solid" {
			b.Fatalf("the focus does not show on %s", run(b, chromedp.Evaluate[string](`document.activeElement.outerHTML`)))
		}
		if run(b, chromedp.Evaluate[string](`document.activeElement.id`)) == id {
			return
		}
	}
	b.Fatalf("Tab does not reach #%s", id)
}

// faults lists what is wrong with a page as it is laid out.
const faults = `(() => {
	const all = selector => [...document.querySelectorAll(selector)], printed = matchMedia("print").matches;
	const isDark = getComputedStyle(document.body).color.match(/\d+/)[0] > 128;
	const astray = all("body *:not(svg *)").find(e => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth + 1);
	return [
		astray && "this is off the screen: " + astray.outerHTML.slice(0, 200),
		document.documentElement.scrollWidth > innerWidth && "it is wider than the screen",
		all("h1").length != 1 && "it has no one heading",
		all("script, style, [style]").length && "it has what the content policy forbids",
		all("input:not([type=hidden]), select, textarea").some(f => !f.labels.length && !f.ariaLabel) && "a field has no label",
		isDark != (matchMedia("(prefers-color-scheme: dark)").matches && !printed) && "it is in the wrong theme",
		all(".diagram").some(d => d.checkVisibility() && d.clientWidth < d.viewBox.baseVal.width / 2) && "its drawing is too small to read",
		all("td.lead").some(cell => cell.checkVisibility() && cell.clientWidth < 140) && "a table's main column is crushed",
		all(".drawing").some(d => !d.innerText.trim()) && "its drawing is empty",
		all("[name=from]").some(f => f.getBoundingClientRect().top != f.form.to.getBoundingClientRect().top) && "From and To are on two lines",
		printed && all("button, input, .top, .pages, nav a:not([aria-current])").some(e => e.checkVisibility()) && "it prints its controls",
	].filter(Boolean);
})()`

// a4 is the width, in CSS pixels, between the margins of the printed page.
const a4 = 680

// inspect looks at the page in print, on a narrow screen and in each theme.
func (b browser) inspect(name string) {
	b.Helper()
	for _, look := range []struct {
		name, media, theme string
		width              int64
	}{{"print", "print", "dark", a4}, {"narrow", "screen", "light", 390}, {"dark", "screen", "dark", 1280}, {"light", "screen", "light", 1280}} {
		run(b, chromedp.EmulateViewport(look.width, 800))
		run(b, chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
			theme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.theme}}
			_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: look.media, Features: theme})
			return err
		}))
		for _, fault := range run(b, chromedp.Evaluate[[]string](faults)) {
			b.Errorf("%s, %s: %s", name, look.name, fault)
		}
		switch file := filepath.Join(*screenshots, name+"-"+look.name); {
		case *screenshots == "":
		case look.media == "print":
			b.save(file+".pdf", b.pdf())
		default:
			b.save(file+".png", run(b, chromedp.FullScreenshot(100)))
		}
	}
}

func (b browser) pdf() (data []byte) {
	run(b, chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		printed, err := cdp.Call(ctx, target, page.PrintToPDF, page.PrintToPDFParams{PreferCSSPageSize: new(true)})
		if err == nil {
			data = printed.Data
		}
		return err
	}))
	return data
}

func (b browser) save(path string, data []byte) {
	if err := os.WriteFile(path, data, 0o644); err != nil {
		b.Fatal(err)
	}
}
