select
  cast(customer_id as integer) as customer_id,
  name,
  kin.normalize(email, kind := 'email') as email,
  kin.normalize(phone, kind := 'phone') as phone,
  kin.normalize(birth_date, kind := 'date') as birth_date,
  address,
  cast(updated_at as date) as updated_at
from {{ source('raw', 'customers') }}
