select ts, path, status, try_cast(kin.regexp_extract(path, '^/orders/(\d+)') as integer) as order_id, parse_error
from {{ source('raw', 'access_log') }}
