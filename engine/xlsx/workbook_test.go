package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"
)

const (
	mainNamespace    = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	packageNamespace = "http://schemas.openxmlformats.org/package/2006/relationships"
	typePrefix       = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	firstSheet       = "xl/worksheets/sheet0.xml"
)

// makeParts returns the parts of a workbook. namesAndSheets alternates between the name of a sheet
// and the content of its worksheet element. Style 1 is a date, and style 2 is 00000.
func makeParts(namesAndSheets ...string) map[string]string {
	formatRelationship := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id="%s" Type="%s/%s" Target="%s"/>`, id, typePrefix, kind, target)
	}
	parts := map[string]string{
		"_rels/.rels":          `<Relationships xmlns="` + packageNamespace + `">` + formatRelationship("w", "officeDocument", "xl/workbook.xml") + "</Relationships>",
		"xl/sharedStrings.xml": `<sst><si><t>name</t></si><si/><si><r><t xml:space="preserve">山田 </t></r><r><t>太郎</t></r><rPh><t>ヤマダ</t></rPh></si></sst>`,
		"xl/styles.xml": `<styleSheet xmlns="` + mainNamespace + `"><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>` +
			`<cellXfs><xf/><xf numFmtId="31"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
	}
	var sheets, relationships strings.Builder
	relationships.WriteString(formatRelationship("s", "sharedStrings", "/xl/sharedStrings.xml"))
	for i := range len(namesAndSheets) / 2 {
		fmt.Fprintf(&sheets, `<sheet name="%s" r:id="r%d"/>`, namesAndSheets[2*i], i)
		relationships.WriteString(formatRelationship(fmt.Sprint("r", i), "worksheet", fmt.Sprintf("worksheets/sheet%d.xml", i)))
		parts[fmt.Sprintf("xl/worksheets/sheet%d.xml", i)] = "<worksheet>" + namesAndSheets[2*i+1] + "</worksheet>"
	}
	parts["xl/workbook.xml"] = fmt.Sprintf(`<workbook xmlns="%s" xmlns:r="%s"><sheets>%s</sheets></workbook>`, mainNamespace, typePrefix, sheets.String())
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + relationships.String() + "</Relationships>"
	return parts
}

// formatSheet returns the XML of rows, which are separated by "/" and whose cells are separated by
// ",", and of the merged ranges.
func formatSheet(rows string, merges ...string) string {
	var xml strings.Builder
	xml.WriteString("<sheetData>")
	for row := range strings.SplitSeq(rows, "/") {
		xml.WriteString("<row>")
		for value := range strings.SplitSeq(row, ",") {
			if _, err := strconv.ParseFloat(value, 64); err == nil {
				fmt.Fprintf(&xml, "<c><v>%s</v></c>", value)
			} else {
				fmt.Fprintf(&xml, `<c t="inlineStr"><is><t>%s</t></is></c>`, value)
			}
		}
		xml.WriteString("</row>")
	}
	xml.WriteString("</sheetData><mergeCells>")
	for _, merge := range merges {
		fmt.Fprintf(&xml, `<mergeCell ref="%s"/>`, merge)
	}
	return xml.String() + "</mergeCells>"
}

// zipParts returns an archive of parts. Writes to a buffer cannot fail.
func zipParts(parts map[string]string, method uint16) []byte {
	var file bytes.Buffer
	writer := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, _ := writer.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		_, _ = io.WriteString(part, parts[name])
	}
	_ = writer.Close()
	return file.Bytes()
}

// readFile returns the header and the rows of file, in the notation of formatSheet.
func readFile(file []byte, options Options) (string, error) {
	options.Open = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file)), nil }
	reader, err := NewReader([]Source{{Path: "f.xlsx"}}, options)
	if err != nil {
		return "", err
	}
	rows := []string{strings.Join(reader.Columns.Names, ",")}
	for {
		if err := reader.ReadRow(); errors.Is(err, io.EOF) {
			return strings.Join(rows, "/"), nil
		} else if err != nil {
			return "", err
		}
		values := make([]string, len(reader.Columns.Names))
		for i := range values {
			values[i] = reader.Value(i)
		}
		rows = append(rows, strings.Join(values, ","))
	}
}

// expectTable fails the test unless file has the expected rows, or an error that contains expected.
func expectTable(t *testing.T, name string, file []byte, expected string) {
	t.Helper()
	if actual, err := readFile(file, Options{Bounds: WholeSheet}); err == nil && actual != expected || err != nil && !strings.Contains(err.Error(), expected) {
		t.Errorf("%.200s: got %.200q, %v; expected %.200q", name, actual, err, expected)
	}
}

func expectParts(t *testing.T, parts map[string]string, expected string) {
	t.Helper()
	expectTable(t, parts[firstSheet], zipParts(parts, zip.Store), expected)
}

func TestChoiceOfSheet(t *testing.T) {
	people, note, empty := formatSheet("name,age/Ana,30"), formatSheet("Source of the export/The CRM"), "<sheetData/>"
	expectParts(t, makeParts("Sheet1", empty, "Read me", note, "People", people), "name,age/Ana,30")
	expectParts(t, makeParts("Notes", note, "Sheet2", empty), "Source of the export/The CRM")
	expectParts(t, makeParts("People", people, "Emails", note), "it has data in the sheets 'People', 'Emails'")
	expectParts(t, makeParts("People", people, "Notes", people), "it has data in the sheets 'People', 'Notes'")
	expectParts(t, makeParts("Sheet1", empty, "Sheet2", empty), "it has no header and no rows")
	expectParts(t, makeParts(), "it has no worksheet")
}

func TestOtherFormatsAreNamed(t *testing.T) {
	var encrypted bytes.Buffer
	if err := excelize.NewFile().Write(&encrypted, excelize.Options{Password: "secret"}); err != nil {
		t.Fatal(err)
	}
	for expected, file := range map[string][]byte{
		"it is encrypted":           encrypted.Bytes(),
		"Excel 97-2003":             []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1W\x00o\x00r\x00k\x00"),
		"it is empty":               nil,
		"not an .xlsx workbook; if": []byte("<html><table>"),
		"(.xlsb)":                   zipParts(map[string]string{"xl/workbook.bin": ""}, zip.Store),
		"(.ods)":                    zipParts(map[string]string{"content.xml": ""}, zip.Store),
		"a zip archive, but":        zipParts(map[string]string{"people.csv": ""}, zip.Store),
	} {
		expectTable(t, expected, file, expected)
	}
}

func TestCorruptWorkbooksAreRejected(t *testing.T) {
	const expected = "corrupt or truncated"
	parts := makeParts("S", `<sheetData><row><c t="s"><v>0</v></c></row><row><c s="2"><v>2108</v></c></row></sheetData>`)
	file := zipParts(parts, zip.Store)
	expectTable(t, "intact", file, "name/02108")
	expectTable(t, "truncated", file[:len(file)-30], expected)
	for _, value := range []string{"2108", "00000", "山田"} {
		expectTable(t, "checksum of "+value, bytes.Replace(file, []byte(value), bytes.Repeat([]byte("7"), len(value)), 1), expected)
	}
	for _, sheet := range []string{
		"<worksheet><sheetData><row><c><v>1</v></c></row>",
		"<worksheet></worksheet>",
		`<sheetData><row><c t="s"><v>3</v></c></row></sheetData>`,
		`<sheetData><row r="2"/><row r="2"/></sheetData>`,
		`<sheetData><row r="1048577"/></sheetData>`,
		`<sheetData><row><c r="XFE1"/></row></sheetData>`,
		`<sheetData><row><c r="B1"/><c r="A1"/></row></sheetData>`,
		"<sheetData><row><c><v>\xff</v></c></row></sheetData>",
	} {
		parts[firstSheet] = sheet
		expectParts(t, parts, expected)
	}
	delete(parts, firstSheet)
	expectParts(t, parts, "the sheet 'S' is missing")
}
