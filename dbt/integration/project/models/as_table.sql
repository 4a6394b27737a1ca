select * from {{ source('raw', 'query') }}
