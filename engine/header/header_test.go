package header

import (
	"fmt"
	"strings"
	"testing"
)

// findHeaderIn returns the result of FindHeader for rows, which are separated by " / " and whose cells
// are separated by ";".
func findHeaderIn(rows string) (int, error) {
	sample := Sample{Separator: ";"}
	for i, row := range strings.Split(rows, " / ") {
		sample.Rows = append(sample.Rows, NewRow(strings.Split(row, ";"), i, false))
		sample.Width = len(sample.Rows[i].Cells)
	}
	return sample.FindHeader(Options{})
}

func TestDataIsNotTakenForAHeader(t *testing.T) {
	for _, rows := range []string{
		"12.5;0.31 / 13.1;0.29 / 9;0.4",
		"12.5;0.31",
		"-3 / 7 / 12",
		"1;2;3 / 4;5;6",
		"12,5;1.234,5 / 7;2.000,25",
		"1e-3;$1,200.50;15% / 2e-3;$80;7%",
		"Ana Reyes;12 Elm Street;45402 / Bo Kim;9 Oak Avenue;83702",
		"Ana Reyes;Elm Street;45402 / Bo Kim;9 Oak Avenue;83702",
		"Ana Reyes;12 Elm Street / Bo Kim;9 St. Mary's Road, Flat 2 / Cy Wren;410 Main St",
		"Ana;N/A;45402 / Bo;41;83702 / Cy;7;02108",
		"Ana;1987 / Bo;1990",
		"Ana;1987;2015 / Bo;1990;2021",
		"Ana;2000 / Bo;350",
		"Ana;ana@example.com",
		"Ana;;45402 / Bo;Leeds;83702",
		"Ana;Dayton / Bo;Leeds / Cy;Dayton",
		"Ana Reyes;Dayton / Paul Wren;Leeds",
		"Reyes, Ana;Kansas City / Moore, David;Leeds",
		"Maria / David / Cy",
		"Harbor Tools Inc;Dayton / Larch Paper LLC;Leeds",
		"김민수;서울 / 이영희;부산",
		"bolt;steel / hex nut;brass / washer;zinc",
		"Oak / Birch / Maple",
		"볼트;강철 / 너트;황동",
		"Ana;true / Bo;false / Cy;true",
		"A-1;bolt / A-2;nut / B-7;washer",
		"C0001;Ana / C0002;Bo",
		"user1;Ana / user2;Bo",
		"Ana;SW1A 1AA / Bo;BA1 5AW / Cy;M1 1AE",
		"3f2a9c1e-77b0-4c1d-9a41-0c5d2e8f6b13;Ana / a81b04d2-1c9e-4f7a-8b20-5e6d7c8f9a0b;Bo / 0c44e1aa-d3b5-4a60-b7e2-91f0a3c5d8e4;Cy",
		"10.0.0.1;GET / 10.0.0.27;PUT",
		"2024-01-31T09:30:00Z;start / 2024-01-31T09:31:07Z;stop",
		"31 Jan 2024;start / 2 Feb 2024;stop",
		"09:30;start / 10:45;stop",
		"https://example.com/a;Ana / https://example.org/b;Bo",
		"김민수;010-1234-5678 / 이영희;02-555-0100",
		"김민수;서울 마포구 성미산로 12 / 이영희;부산 해운대구 센텀로 45-1",
		"김민수;1,200원 / 이영희;800원 / 박지훈;15,000원",
	} {
		if _, err := findHeaderIn(rows); !strings.Contains(fmt.Sprint(err), "header := false") {
			t.Errorf("%s: got %v, expected an error that suggests header := false", rows, err)
		}
	}
}

func TestHeadersAreAccepted(t *testing.T) {
	for _, rows := range []string{
		"name;city / Ana;Dayton / Bo;Dayton",
		"name;city / Ana;Dayton / name;city / Bo;Leeds",
		"name;city",
		"part;material / bolt;steel / nut;brass",
		"부품명;재질 / 볼트;강철",
		"Fastener;Alloy / bolt;steel / nut;brass",
		"fastener;alloy / 볼트;강철",
		"fastener;base_alloy / bolt;steel",
		"fastener;alloy" + strings.Repeat(" / bolt;steel / nut;brass", 3),
		"a;b / bolt;steel",
		"Bill To;Ship To / Ana Reyes;David Moore",
		"Grant Holder;City / Ana Reyes;Dayton",
		"Mark;Grade / good;A / poor;D",
		"Company;Owner / Larch Paper LLC;Ana Reyes",
		"Parent Company;Subsidiary / Larch Paper LLC;Harbor Tools Inc",
		"소유자;지역 / 김민수;서울",
		"name;address1;address2 / Ana;12 Elm Street;Flat 2 / Bo;9 Oak Avenue;Unit 4",
		"id1;id2 / ab12;cd34 / ef56;gh78",
		"_c0;_c1 / A1;B2 / C3;D4",
		"sha256;md5 / 9f86d081884c7d659a2feaa0c55ad015;e4d909c290d0fb1ca068ffaddf22cbd0",
		"1st choice;2nd choice / tea;milk / milk;tea",
		"이름;주소1;전화2 / 김민수;성미산로 12;010-1234-5678",
		"Q1;Q2 / 3;4 / 5;6",
		"country;2022;2023;2024 / Korea;1.5;2;2.5",
		"country;2010;2015;2020 / Korea;1.5;2;2.5",
		"country;2024;2023 / Korea;7;8",
		"id;2024 / 1;7 / 2;8",
		"sku;2024-01;2024-02 / bolt;7;8",
		"sku;2024-01-31;2024-02-29 / bolt;7;8",
		"sku;31.01.2024;29.02.2024 / bolt;7;8",
		"city;18-25;26-40 / Leeds;7;8",
		"city;1월;2월 / Seoul;7;8",
		"store;1;2;3 / Leeds;7;8;20",
		";0;1;2 / 0;0.5;0.25;0.1 / 1;0.7;0.3;0.2",
		"id;name;type / 1;name;text / 2;age;integer",
		"email;phone / ana@example.com;937-555-0142",
		"name;2024 / Ana;yes / Bo;no",
	} {
		if rowIndex, err := findHeaderIn(rows); rowIndex != 0 || err != nil {
			t.Errorf("%s: got row %d, %v; expected row 0", rows, rowIndex, err)
		}
	}
}

func TestGroupNamesAboveTheHeaderAreAmbiguous(t *testing.T) {
	const expected = `skip := 0 if it is "Details;Sales;", or skip := 1 if it is "city;Q1;Q2"`
	if _, err := findHeaderIn("Details;Sales; / city;Q1;Q2 / Seoul;3;4"); !strings.Contains(fmt.Sprint(err), expected) {
		t.Errorf("got %v, expected %s", err, expected)
	}
}
