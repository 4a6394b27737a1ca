{{ config(materialized='ephemeral') }}
select * from (values ('kr', 7), ('kr', 7), ('kr', 8), (null, null), ('de', 9)) as parents(country, number)
