package jsonfile

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"testing"

	"kinjoin/engine/textfile"
)

// FuzzParse checks that Parse does not panic, and that it agrees with encoding/json on a valid object.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a": 1.10, "b": "\"}\u00e9", "c": [{"d": null}], "e": null}`, `[{"a":}, {"a"`, `{"a":[1}}`, `{"a":1,,}]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		batch := Format{addsKeys: true}.NewParser()
		err := batch.Parse(textfile.Block{Bytes: text})
		var object map[string]jsontext.Value
		if json.Unmarshal(text, &object) != nil || object == nil {
			return
		}
		if err != nil || len(batch.Keys) != len(object) {
			t.Fatalf("got the keys %q and the error %v, expected %d keys", batch.Keys, err, len(object))
		}
		for column, key := range batch.Keys {
			value := object[key]
			_ = value.Compact() // The value is valid.
			expected := string(value)
			if value.Kind() == '"' {
				_ = json.Unmarshal(value, &expected)
			}
			if members := batch.Members(column); (len(members) == 0) != (value.Kind() == 'n') || len(members) > 0 && members[0].Value != expected {
				t.Errorf("%s is %v, expected %s", key, members, expected)
			}
		}
	})
}
