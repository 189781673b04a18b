import django.core.serializers.json
import django.db.models.deletion
import django.utils.timezone
import patients.models.history
import patients.models.resident
import programme.phones
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('programme', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Resident',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('code', models.CharField(default=patients.models.resident.new_code, editable=False, max_length=10, unique=True)),
                ('name', models.CharField(blank=True, max_length=120, verbose_name='full name')),
                ('search_name', models.CharField(db_index=True, editable=False, max_length=200)),
                ('sex', models.CharField(blank=True, choices=[('female', 'Female'), ('male', 'Male'), ('other', 'Other')], max_length=6, verbose_name='sex')),
                ('born', models.DateField(blank=True, null=True, verbose_name='date of birth')),
                ('born_is_estimated', models.BooleanField(default=False, editable=False)),
                ('phone', programme.phones.PhoneField(blank=True, db_index=True, max_length=30, verbose_name='mobile number')),
                ('phone_verified', models.BooleanField(default=False, editable=False)),
                ('language', models.CharField(choices=[('en', 'English'), ('es', 'Español'), ('zh-hans', '简体中文')], default='en', max_length=10)),
                ('national_id', models.CharField(blank=True, db_index=True, max_length=40, verbose_name='national id')),
                ('address', models.CharField(blank=True, max_length=200, verbose_name='address')),
                ('village', models.CharField(blank=True, max_length=100, verbose_name='village')),
                ('health_worker', models.CharField(blank=True, max_length=120)),
                ('escort', models.CharField(blank=True, max_length=120, verbose_name='escort or carer')),
                ('status', models.CharField(choices=[('active', 'Active'), ('died', 'Died'), ('moved', 'Moved away'), ('declined', 'Declined')], default='active', max_length=10)),
                ('centre', models.ForeignKey(db_index=False, limit_choices_to={'kind': 'centre'}, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='residents', to='programme.facility')),
                ('merged_into', models.ForeignKey(editable=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='merged', to='patients.resident')),
            ],
        ),
        migrations.CreateModel(
            name='OuterPhotograph',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('eye', models.CharField(choices=[('right', 'Right eye'), ('left', 'Left eye')], max_length=5)),
                ('picture', models.FileField(upload_to='home/%Y/%m')),
                ('sha256', models.CharField(max_length=64)),
                ('resident', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outer_photographs', to='patients.resident')),
            ],
            options={
                'ordering': ['-eye', '-created_at'],
            },
        ),
        migrations.CreateModel(
            name='NameWord',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('word', models.CharField(max_length=24)),
                ('sound', models.CharField(max_length=24)),
                ('resident', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='name_words', to='patients.resident')),
            ],
        ),
        migrations.CreateModel(
            name='Merge',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('moved', models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('added', models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('replaced', models.JSONField(encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('merged_by', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('duplicate', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='merge', to='patients.resident')),
                ('resident', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='merges', to='patients.resident')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Grant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('facility', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='grants', to='programme.facility')),
                ('resident', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='grants', to='patients.resident')),
            ],
        ),
        migrations.CreateModel(
            name='Consent',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('care', models.BooleanField()),
                ('learning', models.BooleanField()),
                ('recorded_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('resident', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='consents', to='patients.resident')),
            ],
            options={
                'get_latest_by': 'created_at',
            },
        ),
        migrations.CreateModel(
            name='AcuityReading',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('eye', models.CharField(choices=[('right', 'Right eye'), ('left', 'Left eye')], max_length=5)),
                ('correction', models.CharField(choices=[('unaided', 'Without glasses'), ('glasses', 'With glasses'), ('pinhole', 'Pinhole'), ('best', 'Best corrected'), ('unknown', 'Not stated')], max_length=10)),
                ('source', models.CharField(choices=[('home_typed', 'Typed at home'), ('home_test', 'Home test'), ('centre', 'Health centre'), ('hospital', 'Hospital'), ('letter', 'Clinic letter')], max_length=10)),
                ('measured_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('entered', models.CharField(max_length=40)),
                ('notation', models.CharField(blank=True, max_length=10)),
                ('rank', models.FloatField()),
                ('reliable', models.BooleanField(default=True)),
                ('replaced', models.BooleanField(default=False)),
                ('resident', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='acuities', to='patients.resident')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='SelfReport',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('red_flags', patients.models.history.Ticks(blank=True, choices=[('sudden_loss', 'Sudden loss of sight, or sudden double vision'), ('painful_red', 'A painful red eye'), ('after_surgery', 'Pain, redness or worse sight within two months of eye surgery'), ('chemical', 'A chemical splashed in the eye'), ('injury', 'Something pierced the eye, or hit it hard'), ('flashes', 'New flashes, new floating spots, or a curtain over your sight'), ('headache', 'Over 50, with a new headache and a sore scalp or jaw'), ('white_pupil', 'A white pupil in a child')], default=list, verbose_name='Red flags')),
                ('symptoms', patients.models.history.Ticks(blank=True, choices=[('blur', 'Blurred or cloudy sight'), ('glare', 'Glare from lights or the sun'), ('distortion', 'Straight lines look bent'), ('worsening', 'Sight is getting worse')], default=list, verbose_name='Symptoms')),
                ('limits', patients.models.history.Ticks(blank=True, choices=[('work', 'Working'), ('driving', 'Driving'), ('reading', 'Reading or close work'), ('faces', 'Recognising faces'), ('daily_life', 'Cooking, washing or getting about')], default=list, verbose_name='Sight makes it hard to manage')),
                ('child_signs', patients.models.history.Ticks(blank=True, choices=[('nystagmus', 'The eyes wobble'), ('squint', 'One eye turns in or out'), ('not_fixing', 'Does not look at faces or follow toys'), ('concern', 'A parent is worried about the eyes')], default=list, verbose_name='In a child')),
                ('right_surgery', models.CharField(choices=[('none', 'No surgery'), ('cataract', 'Cataract surgery'), ('other', 'Other eye surgery')], default='none', max_length=10, verbose_name='surgery on the right eye')),
                ('left_surgery', models.CharField(choices=[('none', 'No surgery'), ('cataract', 'Cataract surgery'), ('other', 'Other eye surgery')], default='none', max_length=10, verbose_name='surgery on the left eye')),
                ('glasses', models.BooleanField(default=False, verbose_name='wears glasses')),
                ('diabetes', models.BooleanField(default=False, verbose_name='diabetes')),
                ('retina_checked', models.BooleanField(default=False, verbose_name='retina examined in the last year')),
                ('steroids', models.BooleanField(default=False, verbose_name='steroid medicine')),
                ('injury', models.BooleanField(default=False, verbose_name='an eye injury in the past')),
                ('prostate_medicine', models.BooleanField(default=False, verbose_name='prostate medicine')),
                ('blood_thinners', models.BooleanField(default=False, verbose_name='blood-thinning medicine')),
                ('advice', models.CharField(choices=[('emergency', 'Emergency'), ('visit', 'Visit a centre'), ('recheck', 'Check again in a year')], editable=False, max_length=10)),
                ('unconfirmed_phone', models.CharField(blank=True, editable=False, max_length=30)),
                ('sight_test', models.JSONField(editable=False, null=True)),
                ('acuities', models.ManyToManyField(related_name='self_reports', to='patients.acuityreading')),
                ('resident', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='self_reports', to='patients.resident')),
            ],
            options={
                'get_latest_by': 'created_at',
            },
        ),
        migrations.AddIndex(
            model_name='resident',
            index=models.Index(fields=['created_at'], name='patients_re_created_db167d_idx'),
        ),
        migrations.AddIndex(
            model_name='resident',
            index=models.Index(fields=['centre', 'id'], name='patients_re_centre__fe8e5e_idx'),
        ),
        migrations.AddIndex(
            model_name='nameword',
            index=models.Index(fields=['resident', 'word', 'sound'], name='patients_na_residen_74744f_idx'),
        ),
        migrations.AddIndex(
            model_name='nameword',
            index=models.Index(fields=['word', 'resident'], name='patients_na_word_9a869b_idx'),
        ),
        migrations.AddIndex(
            model_name='nameword',
            index=models.Index(fields=['sound', 'resident'], name='patients_na_sound_d2923f_idx'),
        ),
        migrations.AddConstraint(
            model_name='grant',
            constraint=models.UniqueConstraint(fields=('resident', 'facility'), name='one_grant'),
        ),
        migrations.AddIndex(
            model_name='consent',
            index=models.Index(condition=models.Q(('care', False)), fields=['resident'], name='withdrawals'),
        ),
        migrations.AddConstraint(
            model_name='consent',
            constraint=models.CheckConstraint(condition=models.Q(('care', True), ('learning', False), _connector='OR'), name='no_learning_without_care'),
        ),
        migrations.AddIndex(
            model_name='selfreport',
            index=models.Index(fields=['advice', 'created_at'], name='patients_se_advice_d82f85_idx'),
        ),
    ]
