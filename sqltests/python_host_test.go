package sqltests

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
)

// pythonHost runs statements in a host.py child process. Each request and each reply is one line of JSON.
type pythonHost struct {
	command  *exec.Cmd
	input    io.Closer
	requests *json.Encoder
	replies  *json.Decoder
}

// idlePythonHosts has the processes that have no open database. Tests reuse them, because starting Python takes
// longer than most tests. No test of this package is parallel.
var idlePythonHosts []*pythonHost

func TestMain(m *testing.M) {
	exitCode := m.Run()
	for _, host := range idlePythonHosts {
		if err := host.stop(); err != nil {
			fmt.Fprintln(os.Stderr, "the Python host exited with an error:", err)
			exitCode = 1
		}
	}
	os.Exit(exitCode)
}

// newPythonHost opens a new database in a process that has the current working directory.
func newPythonHost(t *testing.T, python string) (host *pythonHost) {
	t.Helper()
	if last := len(idlePythonHosts) - 1; last >= 0 {
		host, idlePythonHosts = idlePythonHosts[last], idlePythonHosts[:last]
	} else {
		host = startPythonHost(t, python)
	}
	t.Cleanup(func() {
		if _, err := host.send("close", ""); err != nil {
			t.Errorf("the Python host could not close its database: %v", errors.Join(err, host.stop()))
		} else {
			idlePythonHosts = append(idlePythonHosts, host)
		}
	})
	must(host.send("open", must(os.Getwd())(t)))(t)
	return host
}

func startPythonHost(t *testing.T, python string) *pythonHost {
	t.Helper()
	command := exec.Command(python, projectPath("sqltests/host.py"), projectPath("bin/kinjoin.duckdb_extension"))
	command.Stderr = os.Stderr
	input, output := must(command.StdinPipe())(t), must(command.StdoutPipe())(t)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return &pythonHost{command, input, json.NewEncoder(input), json.NewDecoder(output)}
}

func (h *pythonHost) stop() error { return errors.Join(h.input.Close(), h.command.Wait()) }

func (h *pythonHost) Exec(sql string) error {
	_, err := h.send("execute", sql)
	return err
}

func (h *pythonHost) Query(sql string) ([][]*string, error) { return h.send("query", sql) }

func (h *pythonHost) send(action, argument string) ([][]*string, error) {
	var reply struct {
		Rows  [][]*string
		Error string
	}
	if err := errors.Join(h.requests.Encode([]string{action, argument}), h.replies.Decode(&reply)); err != nil {
		return nil, err
	}
	if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return reply.Rows, nil
}
